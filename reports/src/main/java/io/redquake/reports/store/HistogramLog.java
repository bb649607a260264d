package io.redquake.reports.store;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code latency.hlog} one interval at a time, so that a long run need not fit in memory. */
public final class HistogramLog implements Closeable {
  private static final String TAG = "Tag=";
  private static final String UNTAGGED = "";

  private final BufferedReader lines;

  /** The histograms of one interval. */
  public static final class Entry {
    private final Map<String, String> byTag = new HashMap<>();

    public SparseHistogram latency(int operation) {
      return SparseHistogram.decode(encoded(RunFiles.LATENCY_TAG + operation));
    }

    public SparseHistogram service(int operation) {
      return SparseHistogram.decode(encoded(RunFiles.SERVICE_TAG + operation));
    }

    String encodedTotal() {
      return encoded(UNTAGGED);
    }

    String encoded(String tag) {
      return byTag.getOrDefault(tag, "");
    }
  }

  HistogramLog(Path directory) throws IOException {
    lines = RunReader.lines(directory.resolve(RunFiles.HISTOGRAMS));
  }

  /** The histograms of the run's next slice. */
  public Entry next() throws IOException {
    Entry entry = nextOrNull();
    if (entry == null) {
      throw new IOException(RunFiles.HISTOGRAMS + " became shorter while it was read");
    }
    return entry;
  }

  @Nullable Entry nextOrNull() throws IOException {
    Entry entry = new Entry();
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      int lastComma = line.lastIndexOf(',');
      if (lastComma < 0 || line.startsWith("#") || line.startsWith("\"")) {
        continue;
      }
      String tag =
          line.startsWith(TAG) ? line.substring(TAG.length(), line.indexOf(',')) : UNTAGGED;
      entry.byTag.put(tag, line.substring(lastComma + 1));
      if (tag.equals(UNTAGGED)) {
        return entry.encodedTotal().isEmpty() ? null : entry;
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}

package io.redquake.harness.target;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Finds and shortens the file that a server appends to, in the layout of Redis 7. */
public final class AppendOnlyFile {
  /** What was done to which file. */
  public record Cut(String file, long bytesBefore, long bytesAfter) {}

  private final String folder;
  private final String baseName;

  AppendOnlyFile(ServerConfig config) {
    folder = config.value("appenddirname").orElse("appendonlydir");
    baseName = config.value("appendfilename").orElse("appendonly.aof");
  }

  /** Relative to the data folder. */
  String manifest() {
    return folder + "/" + baseName + ".manifest";
  }

  /** The last increment that the manifest lists, relative to the data folder. */
  String newestPart(String manifestText) throws IOException {
    return manifestText
        .lines()
        .map(line -> List.of(line.strip().split(" +", -1)))
        .filter(words -> words.size() > 1 && String.join(" ", words).contains(" type i"))
        .map(words -> folder + "/" + words.get(1))
        .reduce((_, later) -> later)
        .orElseThrow(() -> new IOException(manifest() + " lists no file that is appended to"));
  }

  static Cut cut(String name, Path file, long bytes) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      long before = channel.size();
      channel.truncate(Math.max(0, before - bytes));
      return new Cut(name, before, channel.size());
    }
  }
}

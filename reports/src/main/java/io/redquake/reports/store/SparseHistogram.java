package io.redquake.reports.store;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.InflaterInputStream;
import org.HdrHistogram.Histogram;

/**
 * The occupied buckets of one logged HdrHistogram. The library's decoder builds and walks every
 * bucket, of which an interval fills few; a report reads up to a hundred thousand intervals.
 */
public final class SparseHistogram {
  public static final SparseHistogram EMPTY = new SparseHistogram(new long[0], new long[0]);

  private static final int V2_COOKIE = 0x1c849313;
  private static final int COMPRESSION_HEADER_BYTES = 8;
  private static final int MAX_PAYLOAD_BYTES = 1 << 20;
  private static final Histogram BUCKETS = new Histogram(3);

  private final long[] values;
  private final long[] counts;

  private SparseHistogram(long[] values, long[] counts) {
    this.values = values;
    this.counts = counts;
  }

  /** Reads the last field of a log line; an empty one is an empty histogram. */
  static SparseHistogram decode(String base64) {
    if (base64.isEmpty()) {
      return EMPTY;
    }
    try (InputStream compressed = new ByteArrayInputStream(Base64.getDecoder().decode(base64));
        InputStream inflated = new InflaterInputStream(compressed)) {
      compressed.skipNBytes(COMPRESSION_HEADER_BYTES);
      return decode(ByteBuffer.wrap(inflated.readNBytes(MAX_PAYLOAD_BYTES)));
    } catch (IOException | BufferUnderflowException | IllegalArgumentException e) {
      throw new IllegalArgumentException(RunFiles.HISTOGRAMS + " holds a damaged histogram", e);
    }
  }

  private static SparseHistogram decode(ByteBuffer encoded) {
    if (encoded.getInt() != V2_COOKIE) {
      throw new IllegalArgumentException("not HdrHistogram's V2 encoding");
    }
    int digits = encoded.position(12).getInt();
    int unitShift = 63 - Long.numberOfLeadingZeros(encoded.getLong());
    int halfShift = 63 - Long.numberOfLeadingZeros(2 * (long) Math.pow(10, digits) - 1);
    encoded.position(40);
    long[] values = new long[encoded.remaining()];
    long[] counts = new long[encoded.remaining()];
    int size = 0;
    for (long index = 0; encoded.hasRemaining(); ) {
      long count = zigZag(encoded);
      if (count > 0) {
        long bucket = Math.max(0, (index >> halfShift) - 1);
        values[size] = (index - (bucket << halfShift)) << (bucket + unitShift);
        counts[size++] = count;
      }
      // A negative count stands for that many empty buckets.
      index += count < 0 ? -count : 1;
    }
    return new SparseHistogram(Arrays.copyOf(values, size), Arrays.copyOf(counts, size));
  }

  private static long zigZag(ByteBuffer encoded) {
    long value = 0;
    for (int shift = 0; shift <= 56; shift += 7) {
      long next = encoded.get() & 0xff;
      value |= (shift == 56 ? next : next & 0x7f) << shift;
      if (next < 0x80) {
        break;
      }
    }
    return (value >>> 1) ^ -(value & 1);
  }

  public void addTo(Histogram sum) {
    // Highest first, so that a histogram that resizes itself does so once.
    for (int i = values.length - 1; i >= 0; i--) {
      sum.recordValueWithCount(values[i], counts[i]);
    }
  }

  public SparseHistogram below(long limit) {
    return range(0, firstAtLeast(limit));
  }

  public SparseHistogram atLeast(long limit) {
    return range(firstAtLeast(limit), values.length);
  }

  private int firstAtLeast(long limit) {
    int found = Arrays.binarySearch(values, limit);
    return found >= 0 ? found : -found - 1;
  }

  private SparseHistogram range(int from, int to) {
    return to - from == values.length
        ? this
        : new SparseHistogram(
            Arrays.copyOfRange(values, from, to), Arrays.copyOfRange(counts, from, to));
  }

  public long count() {
    long sum = 0;
    for (long count : counts) {
      sum += count;
    }
    return sum;
  }

  /** The top of the highest bucket, as HdrHistogram gives it; 0 if there are no values. */
  public long max() {
    return values.length == 0 ? 0 : BUCKETS.highestEquivalentValue(values[values.length - 1]);
  }

  public long median() {
    long left = (count() + 1) / 2;
    for (int i = 0; i < values.length; i++) {
      left -= counts[i];
      if (left <= 0) {
        return values[i];
      }
    }
    return 0;
  }
}

package io.redquake.reports.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.Deflater;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Lines of HdrHistogram's interval log. The library's own log writer compresses at the slowest
 * level and formats through {@code printf}, which the generator would pay for in every interval.
 */
final class HistogramLines {
  private ByteBuffer encoded = ByteBuffer.allocate(0);

  static byte[] header(Plan plan) {
    StringBuilder text = new StringBuilder("#[Histogram log format version 1.3]\n");
    text.append(
        "#Values are nanoseconds. Untagged histograms hold the latency of all operations.\n");
    for (int i = 0; i < plan.operations().size(); i++) {
      String name = plan.operations().get(i).fullName().replaceAll("\\R", " ");
      text.append("#Operation ").append(i).append(": ").append(name).append('\n');
    }
    text.append(
        "\"StartTimestamp\",\"Interval_Length\",\"Interval_Max\",\"Interval_Compressed_Histogram\"\n");
    return text.toString().getBytes(UTF_8);
  }

  static byte[] startTime(long epochMillis) {
    String time = thousandths(epochMillis) + " (seconds since epoch)]\n";
    return ("#[StartTime: " + time + "#[BaseTime: " + time).getBytes(US_ASCII);
  }

  void append(
      ByteArrayOutputStream text, @Nullable String tag, Interval interval, Histogram histogram) {
    if (encoded.capacity() < histogram.getNeededByteBufferCapacity()) {
      encoded = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
    }
    int length = histogram.encodeIntoCompressedByteBuffer(encoded.clear(), Deflater.BEST_SPEED);
    String fields =
        String.join(
            ",",
            thousandths(interval.startMillis()),
            thousandths(interval.lengthMillis()),
            thousandths(histogram.getMaxValue() / 1_000),
            Base64.getEncoder().encodeToString(Arrays.copyOf(encoded.array(), length)));
    text.writeBytes(((tag == null ? "" : "Tag=" + tag + ",") + fields + "\n").getBytes(US_ASCII));
  }

  private static String thousandths(long value) {
    return BigDecimal.valueOf(value, 3).toPlainString();
  }
}

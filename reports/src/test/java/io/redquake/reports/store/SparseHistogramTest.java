package io.redquake.reports.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.HdrHistogram.Histogram;

class SparseHistogramTest {
  @Property(tries = 150, seed = "7")
  void readsWhatTheLibraryEncoded(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 4) int digits,
      @ForAll @IntRange(min = 1, max = 2_000) int lowest,
      @ForAll @IntRange(max = 200) int values) {
    SplittableRandom random = new SplittableRandom(seed);
    Histogram original = new Histogram(lowest, 1L << 44, digits);
    for (int i = 0; i < values; i++) {
      original.recordValueWithCount(
          random.nextLong(1L << random.nextInt(43)), 1 + random.nextLong(1L << random.nextInt(50)));
    }
    ByteBuffer bytes = ByteBuffer.allocate(original.getNeededByteBufferCapacity());
    int length = original.encodeIntoCompressedByteBuffer(bytes);
    Histogram expected = new Histogram(3);
    expected.add(original);

    SparseHistogram sparse =
        SparseHistogram.decode(
            Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length)));
    Histogram actual = new Histogram(3);
    sparse.below(1_000_000).addTo(actual);
    sparse.atLeast(1_000_000).addTo(actual);

    assertThat(actual).isEqualTo(expected);
    assertThat(sparse.count()).isEqualTo(original.getTotalCount());
    assertThat(sparse.max()).isEqualTo(expected.getMaxValue());
  }
}

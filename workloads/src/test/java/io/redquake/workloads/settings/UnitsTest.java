package io.redquake.workloads.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({"10000,10000", "10_000,10000", "10k,10000", "10 K,10000", "1.5M,1500000", "1e3,1000"})
  void numbers(String text, long value) {
    assertThat(Units.number(text).longValueExact()).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({"32,32", "32B,32", "1k,1000", "1KB,1024", "1.5 MiB,1572864"})
  void sizes(String text, long bytes) {
    assertThat(Units.bytes(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource({"0,0", "1.5s,1500", "20 MS,20", "2m,120000", "1h,3600000", ".5s,500"})
  void durations(String text, long millis) {
    assertThat(Units.duration(text)).isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "", "s", "-1s", "1,5s", "1.2.3s", "5 parsecs"})
  void notDurations(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Units.duration(text));
  }

  @Property(seed = "1", tries = 200)
  void aPrintedDurationReadsBack(@ForAll @LongRange(max = 1L << 50) long nanos) {
    assertThat(Units.duration(Units.print(Duration.ofNanos(nanos))).toNanos()).isEqualTo(nanos);
  }
}

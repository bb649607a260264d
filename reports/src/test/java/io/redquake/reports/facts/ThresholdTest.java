package io.redquake.reports.facts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThresholdTest {
  @ParameterizedTest
  @CsvSource({
    "p99 < 5ms, PERCENTILE, 99, BELOW, 5000000",
    "P99.9<=1.5S, PERCENTILE, 99.9, AT_MOST, 1500000000",
    "p999 < 250 us, PERCENTILE, 99.9, BELOW, 250000",
    "p(95) < 250µs, PERCENTILE, 95, BELOW, 250000",
    "max < 1min, PERCENTILE, 100, BELOW, 60000000000",
    "median < 1ms, PERCENTILE, 50, BELOW, 1000000",
    "mean < 1ms, MEAN, 0, BELOW, 1000000",
    "errors < 0.1%, ERROR_PERCENT, 0, BELOW, 0.1",
    "errors = 0, ERROR_COUNT, 0, EQUAL, 0",
    "throughput > 10k, THROUGHPUT, 0, ABOVE, 10000",
    "throughput >= 10_000 ops/s, THROUGHPUT, 0, AT_LEAST, 10000",
    "throughput > 1.5M/s, THROUGHPUT, 0, ABOVE, 1500000",
    "recovery < 3s, RECOVERY, 0, BELOW, 3000000000",
    "lost-writes < 10, LOST_WRITES, 0, BELOW, 10"
  })
  void readsWhatPeopleType(
      String text,
      Requirement.Metric metric,
      double percentile,
      Requirement.Relation relation,
      double limit) {
    assertThat(Threshold.parse(text).requirement())
        .isEqualTo(new Requirement(metric, percentile, relation, limit));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          p99 < 5                   | a time needs a unit
          p99 < 1,5ms               | a comma is ambiguous
          p101 < 5ms                | at most 100
          latency < 5ms             | is not a percentile
          p99                       | a figure, a comparison and a limit
          errors < 0.5              | or add %
          errors < 0%               | nothing is below 0
          throughput > 5ms          | operations a second
          p99 < 5ms during warm-up  | all, steady or faults
          p99 < 5ms of a of b       | exactly one value
          recovery < 3s of cache    | remove 'of'
          recovery < 3s during steady | remove 'during'
          """)
  void refusesWithTheCause(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Threshold.parse(text))
        .withMessageContaining(cause);
  }

  @Test
  void scopeInTheTextEqualsScopeGivenApart() {
    Threshold apart = Threshold.parse("p99 < 5ms", "cache.get", "Steady");

    assertThat(Threshold.parse("p99 < 5ms  during steady of cache.get")).isEqualTo(apart);
    assertThat(Threshold.parse(apart.text())).isEqualTo(apart);
  }

  @Test
  void namesTheOperationsWhenNoneIsCovered() {
    List<Plan.Operation> operations = List.of(new Plan.Operation("cache", "get"));

    Threshold.parse("p99 < 5ms of cache").checkAgainst(operations);
    Threshold.parse("p99 < 5ms of cache.GET").checkAgainst(operations);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Threshold.parse("p99 < 5ms of cach").checkAgainst(operations))
        .withMessageContaining("cache.get");
  }
}

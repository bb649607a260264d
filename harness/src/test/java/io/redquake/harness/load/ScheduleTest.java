package io.redquake.harness.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.redquake.harness.load.LoadPlan.Arrivals;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.Plan.Stage;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
  private static final long SECOND = 1_000_000_000;

  @ParameterizedTest
  @CsvSource({"1,1,1", "1,4,3", "7,2,1", "1000,3,2", "50000,4,1"})
  void threadsAndShardsShareOneEvenRate(int rate, int threads, int shards) {
    long[] times = times(Arrivals.EVEN, threads, shards, new Stage(rate, rate, 10_000));

    assertThat(times)
        .isEqualTo(
            LongStream.range(-2L * rate, 10L * rate)
                .map(n -> Math.round(n * 1e9 / rate))
                .toArray());
  }

  @Test
  void rampsStepsAndPausesFollowTheirRates() {
    long[] times =
        times(
            Arrivals.EVEN,
            2,
            1,
            new Stage(0, 1_000, 2_000),
            new Stage(0, 0, 1_000),
            new Stage(300, 300, 1_000),
            new Stage(300, 100, 2_000));

    assertThat(IntStream.range(-2, 7).mapToLong(second -> countIn(times, second)).toArray())
        .containsExactly(0, 0, 250, 750, 0, 300, 250, 150, 0);
  }

  @Test
  void poissonArrivalsKeepTheRateWithExponentialGaps() {
    long[] times = times(Arrivals.POISSON, 3, 1, new Stage(10_000, 10_000, 10_000));

    assertThat(LongStream.of(times).filter(t -> t >= 0).count()).isCloseTo(100_000, within(1_000L));
    long longerThanTheMean =
        IntStream.range(1, times.length).filter(i -> times[i] - times[i - 1] > 100_000).count();
    assertThat((double) longerThanTheMean / times.length).isCloseTo(1 / Math.E, within(0.01));
  }

  private static long countIn(long[] times, int second) {
    return LongStream.of(times).filter(t -> Math.floorDiv(t, SECOND) == second).count();
  }

  private static long[] times(Arrivals arrivals, int threads, int shards, Stage... stages) {
    LongStream.Builder times = LongStream.builder();
    for (int lane = 0; lane < threads * shards; lane++) {
      LoadPlan plan =
          new LoadPlan(
              List.of(stages),
              arrivals,
              threads,
              1,
              threads,
              Duration.ofSeconds(2),
              Duration.ofSeconds(10),
              Duration.ofSeconds(5),
              new Plan.Shard(lane / threads + 1, shards));
      Schedule schedule = new Schedule(plan, lane % threads, lane);
      LongStream.generate(schedule::next).takeWhile(t -> t != Schedule.NEVER).forEach(times);
    }
    return times.build().sorted().toArray();
  }
}

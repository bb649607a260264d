package io.redquake.reports.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Comparisons drawn from recorded rounds of Redis against itself. Prints the figures of the manual.
 */
class ResamplingTest {
  private static final int DRAWS = 1_000;
  private static final int MOST_FALSE_ALARMS = DRAWS / 100;
  private static final double SLOWDOWN = 1.2;

  /** The two runs of one round. */
  private record Round(Figures baseline, Figures candidate) {}

  private static final List<Round> RECORDED = new ArrayList<>();

  @BeforeAll
  static void readRounds() throws IOException {
    try (InputStream file = ResamplingTest.class.getResourceAsStream("/redis-against-itself.csv")) {
      List<String> lines = new String(file.readAllBytes(), UTF_8).lines().toList();
      for (int line = 1; line < lines.size(); line += 2) {
        RECORDED.add(
            new Round(
                figures(lines.getFirst(), lines.get(line)),
                figures(lines.getFirst(), lines.get(line + 1))));
      }
    }
  }

  private static Figures figures(String header, String line) {
    String[] ids = header.split(",", -1);
    String[] values = line.split(",", -1);
    Map<String, Double> byId = new LinkedHashMap<>();
    for (int i = 0; i < ids.length; i++) {
      if (!values[i].isEmpty()) {
        byId.put(ids[i], Double.valueOf(values[i]));
      }
    }
    return new Figures(byId);
  }

  /** As if everything had taken that many times as long. */
  private static Figures slowed(Figures figures, double factor) {
    Map<String, Double> byId = new LinkedHashMap<>();
    for (Metric metric : figures.metrics()) {
      double change = metric.kind() == Metric.Kind.MEMORY ? 1 : factor;
      byId.put(metric.id(), figures.get(metric) * (metric.higherIsBetter() ? 1 / change : change));
    }
    return new Figures(byId);
  }

  private static List<List<Ratio>> comparisons(int rounds, double slowdown) {
    Random random = new Random(rounds);
    List<Round> pool = new ArrayList<>();
    RECORDED.forEach(r -> pool.add(new Round(r.baseline, slowed(r.candidate, slowdown))));
    List<List<Ratio>> comparisons = new ArrayList<>();
    for (int draw = 0; draw < DRAWS; draw++) {
      Collections.shuffle(pool, random);
      List<Round> drawn = pool.subList(0, rounds);
      comparisons.add(
          Ratios.acrossRounds(
              drawn.stream().map(Round::baseline).toList(),
              drawn.stream().map(Round::candidate).toList(),
              1));
    }
    return comparisons;
  }

  private static long withAny(List<List<Ratio>> comparisons, Predicate<Ratio> wanted) {
    return comparisons.stream().filter(ratios -> ratios.stream().anyMatch(wanted)).count();
  }

  private static Predicate<Ratio> worse(String metric) {
    return ratio -> ratio.metric().id().equals(metric) && ratio.outcome() == Ratio.Outcome.WORSE;
  }

  @ParameterizedTest
  @CsvSource({"1, 1, SAME", "1, 50, UNDECIDED", "0.9, 0.9, BETTER", "0.9, 50, UNDECIDED"})
  void aStallInTwoRoundsOfTenIsNotLeftOut(double usual, double inTwo, Ratio.Outcome outcome) {
    Figures round = RECORDED.getFirst().baseline();
    List<Figures> candidate = new ArrayList<>(Collections.nCopies(8, slowed(round, usual)));
    candidate.addAll(Collections.nCopies(2, slowed(round, inTwo)));

    assertThat(Ratios.acrossRounds(Collections.nCopies(10, round), candidate, 1))
        .filteredOn(ratio -> ratio.metric().id().equals("p99"))
        .extracting(Ratio::outcome)
        .containsExactly(outcome);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 10, 15, 20, 30, 50})
  void falseAlarmsAreRareAndEnoughRoundsFindASlowdown(int rounds) {
    long falseAlarms = withAny(comparisons(rounds, 1), Ratio::differs);
    List<List<Ratio>> slowed = comparisons(rounds, SLOWDOWN);
    long found = withAny(slowed, ratio -> ratio.outcome() == Ratio.Outcome.WORSE);
    long inThroughput = withAny(slowed, worse("throughput"));
    System.out.printf(
        "%d rounds: %d false alarms; slowdown found in any metric %d, throughput %d, p50 %d, p99 %d%n",
        rounds,
        falseAlarms,
        found,
        inThroughput,
        withAny(slowed, worse("p50")),
        withAny(slowed, worse("p99")));

    assertThat(falseAlarms).isLessThanOrEqualTo(MOST_FALSE_ALARMS);
    assertThat(found >= DRAWS * 95 / 100).as("found in any metric").isEqualTo(rounds >= 10);
    assertThat(inThroughput >= DRAWS * 95 / 100).as("in throughput").isEqualTo(rounds >= 30);
  }
}

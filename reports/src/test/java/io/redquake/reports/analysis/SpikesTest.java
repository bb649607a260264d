package io.redquake.reports.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.ServerSample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpikesTest {
  @TempDir Path directory;
  private final SimulatedRun stalled = new SimulatedRun().serverStall(4_100, 4_400);

  private Spike only(SimulatedRun run) throws IOException {
    List<Spike> spikes = Spikes.of(run.analyse(directory)).worst();
    assertThat(spikes).hasSize(1);
    return spikes.getFirst();
  }

  private SimulatedRun counters(long evictions, long forks, long delayedFsyncs) {
    for (long at = 0; at <= 10_000; at += 500) {
      long after = at >= 4_500 ? 1 : 0;
      stalled.add(
          new ServerSample(
              at,
              at / 3000.0,
              null,
              null,
              after * evictions,
              null,
              null,
              null,
              null,
              after * forks,
              280_000L,
              false,
              after * delayedFsyncs));
    }
    return stalled;
  }

  @Test
  void aCalmRunHasNone() throws IOException {
    assertThat(Spikes.of(new SimulatedRun().analyse(directory)).count()).isZero();
  }

  @Test
  void aSlowCommandIsNamedWithItsKey() throws IOException {
    Spike spike = only(stalled.add(new Fact.SlowCommand(4_700, 500, 295_000, "HGETALL", "cart:7")));

    assertThat(spike.title()).isEqualTo("HGETALL cart:7");
    assertThat(spike.causes().getFirst().evidence()).contains("SLOWLOG", "295 ms");
  }

  @Test
  void whatIsTooShortOrTooFarAwayExplainsNothing() throws IOException {
    counters(0, 0, 0)
        .add(
            new Fact.SlowCommand(4_400, 100, 12_000, "GET", "near-but-short"),
            new Fact.SlowCommand(8_000, 500, 295_000, "HGETALL", "long-but-later"),
            new Fact.LatencyEvent(4_400, 500, "fork", 3))
        .fault("reset", 1_000, 1_100);

    assertThat(only(stalled).title()).isEqualTo("unexplained");
  }

  @Test
  void aFaultComesFirstAndKeepsTheOtherEvidence() throws IOException {
    stalled
        .fault("slow-command", 4_100, 4_400)
        .add(new Fact.SlowCommand(4_400, 100, 295_000, "KEYS", null));

    assertThat(only(stalled).causes())
        .extracting(Spike.Cause::title)
        .containsExactly("slow-command fault", "KEYS");
  }

  @Test
  void anFsyncIsFoundInTheLatencyMonitor() throws IOException {
    stalled.add(new Fact.LatencyEvent(4_500, 500, "aof-fsync-always", 290));

    assertThat(only(stalled).title()).isEqualTo("fsync");
  }

  @Test
  void aForkIsFoundInInfo() throws IOException {
    assertThat(only(counters(0, 1, 0)).title()).isEqualTo("fork");
  }

  @Test
  void aDelayedFsyncIsFoundInInfo() throws IOException {
    assertThat(only(counters(0, 0, 1)).title()).isEqualTo("fsync");
  }

  @Test
  void aBurstOfEvictionsIsFoundInInfo() throws IOException {
    assertThat(only(counters(80_000, 0, 0)).title()).isEqualTo("evictions");
  }

  @Test
  void theGeneratorOwnsUpToItsPause() throws IOException {
    assertThat(only(new SimulatedRun().generatorStall(4_100, 4_400)).title())
        .isEqualTo("the generator");
  }
}

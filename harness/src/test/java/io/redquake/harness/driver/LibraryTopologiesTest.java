package io.redquake.harness.driver;

import static io.redquake.harness.Cli.flags;
import static io.redquake.harness.driver.DriverRuns.JEDIS;
import static io.redquake.harness.driver.DriverRuns.LETTUCE;
import static io.redquake.harness.driver.DriverRuns.assertEveryCheckHolds;
import static io.redquake.harness.driver.DriverRuns.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The libraries' own cluster and Sentinel clients, behind the fault proxy. */
class LibraryTopologiesTest {
  private static final List<String> CLUSTER =
      flags("--target process:redis-server --set target.topology=cluster");

  @TempDir Path scratch;

  @BeforeEach
  void needsRedis() {
    Programs.onPath("redis-server");
  }

  @ParameterizedTest
  @ValueSource(strings = {JEDIS, LETTUCE})
  void followsSlotsThatMoveAndReachesEveryNodeThroughTheProxy(String driver) {
    Cli.Result run =
        run(
            scratch,
            driver,
            List.of("cache", "batch", "register", "counter", "stock", "rate-limit", "lock"),
            CLUSTER,
            flags("--duration 2s --rate 300 --connections 12"),
            List.of(
                "--set",
                "faults=[{kind: latency, delay: 3ms}, {kind: reshard, at: 300ms, for: 1s}]"),
            // No operation escapes the delay.
            List.of("--threshold", "p1 >= 3ms"));

    assertEveryCheckHolds(run);
    assertThat(run.json().at("/faults/1/tookEffect").asBoolean()).as(run.output()).isTrue();
    assertThat(run.json().toString()).doesNotContain("MOVED", "ASK ");
  }

  @ParameterizedTest
  @ValueSource(strings = {JEDIS, LETTUCE + ", auto-reconnect: no"})
  void findsTheNewPrimaryThroughSentinel(String driver) {
    Cli.Result run =
        run(
            scratch,
            driver,
            List.of("cache", "transfer"),
            flags("--target process:redis-server --duration 6s --rate 200"),
            flags("--set target.topology=sentinel --set expect.lost-writes=any"),
            flags("--set target.failover-after=500ms"),
            List.of(
                "--set", "faults=[{kind: latency, delay: 3ms}, {kind: kill, at: 500ms, for: 5s}]"),
            List.of("--threshold", "p50 >= 3ms"));

    assertEveryCheckHolds(run);
    assertThat(run.number("/operations/ok")).as(run.output()).isGreaterThan(1_000);
  }

  @Test
  void whatTheLibrariesCannotDoIsRefused() {
    assertThat(run(scratch, JEDIS, List.of("transfer"), CLUSTER).expectExit(2).output())
        .contains("'jedis' has no MULTI, which the operation transfer", "--driver native");
    assertThat(
            run(scratch, LETTUCE, List.of("cache"), CLUSTER, flags("--set load.wait=1"))
                .expectExit(2)
                .output())
        .contains("has no WAIT, which 'load.wait' needs");
    assertThat(
            run(scratch, LETTUCE, List.of("cache"), flags("--set load.read-from=replica"))
                .expectExit(2)
                .output())
        .contains("replicas need driver 'native'");
  }
}

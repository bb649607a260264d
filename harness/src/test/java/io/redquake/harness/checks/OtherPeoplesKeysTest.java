package io.redquake.harness.checks;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.testing.RealServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OtherPeoplesKeysTest {
  @TempDir Path scratch;

  @Test
  void dataThatWouldGrowPastMaxmemoryIsRefusedAndLessOfItRuns() {
    try (RealServer server =
        RealServer.start(scratch, "--maxmemory", "8mb", "--maxmemory-policy", "allkeys-lru")) {
      String run = "--workload list-append --warmup 0 --connections 4 --target " + server.uri();

      assertThat(Cli.run(scratch, flags(run)).expectExit(2).output())
          .contains("maxmemory", "give it a rate");
      assertThat(Cli.run(scratch, flags(run + " --rate 1k --duration 1h")).expectExit(2).output())
          .contains("maxmemory", "lower its rate");
      Cli.run(scratch, flags(run + " --rate 100 --duration 300ms")).expectExit(0);
    }
  }

  @Test
  void aUsersKeysNeverMeetThoseOfABundledWorkloadOfTheSameName() {
    try (RealServer server = RealServer.start(scratch)) {
      String own =
          "{name: own, vars: {n: {uniform: 3}}, commands: ['INCR counter:${n}', 'SET cache:${n} x']}";
      Cli.run(
              scratch,
              flags(
                  "--warmup 0 --duration 300ms --connections 4 --keys 3 --target " + server.uri()),
              "--set",
              "workloads=[cache, counter, " + own + "]")
          .expectExit(0);
    }
  }
}

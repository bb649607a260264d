package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** One client appends until the server goes, and then counts what is left. */
class PowerLossTest {
  private record Loss(int writes, Duration window, String evidence) {}

  @Test
  void losesNothingUnderAlways() {
    Loss loss = lossOf("power-loss", "always", 0);

    assertThat(loss.writes()).isZero();
    assertThat(loss.evidence()).contains("nothing was discarded");
  }

  @Test
  void losesOnlyTheLastSecondOrTwoUnderEverysec() {
    Loss loss = lossOf("power-loss", "everysec", 2_500);

    assertThat(loss.window()).isLessThan(Duration.ofSeconds(2));
    assertThat(loss.evidence())
        .containsPattern("discarded the last [\\d,]+ ms|nothing was discarded");
  }

  @Test
  void losesWhatAKillLeavesInThePageCache() {
    Loss cut = lossOf("power-loss", "no", 300);

    assertThat(cut.writes()).isPositive();
    long statedMillis =
        Long.parseLong(
            cut.evidence().replaceAll("(?s).*the last ([\\d,]+) ms.*", "$1").replace(",", ""));
    assertThat(statedMillis + 1).isGreaterThanOrEqualTo(cut.window().toMillis());
    assertThat(lossOf("kill", "no", 300).writes()).isZero();
  }

  private static Loss lossOf(String kind, String fsync, int atMillis) {
    String target = "{use: reference, config: {appendfsync: " + fsync + "}}";
    try (Rig rig = new Rig(target, "{kind: %s, at: %dms, for: 0}".formatted(kind, atMillis))) {
      List<Long> acknowledgedNanos = new ArrayList<>();
      long lastSentNanos = 0;
      try (Session client = rig.client()) {
        while (true) {
          long sentNanos = System.nanoTime();
          client.call("RPUSH", "list", acknowledgedNanos.size());
          acknowledgedNanos.add(System.nanoTime());
          lastSentNanos = sentNanos;
          if (acknowledgedNanos.size() == 10) {
            rig.start();
          }
          LockSupport.parkNanos(1_000_000);
        }
      } catch (RunException gone) {
        assertThat(gone).hasMessageContaining("broke off");
      }
      String evidence = rig.finish();
      int kept = Integer.parseInt(rig.ask("LLEN", "list"));
      int lost = Math.max(0, acknowledgedNanos.size() - kept);
      long windowNanos = lost == 0 ? 0 : Math.max(0, lastSentNanos - acknowledgedNanos.get(kept));
      return new Loss(lost, Duration.ofNanos(windowNanos), evidence);
    }
  }
}

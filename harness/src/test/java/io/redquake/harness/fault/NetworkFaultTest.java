package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.client.SocketSession;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a scenario's words to what a client of real Redis sees. The proxy's tests go deeper. */
class NetworkFaultTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {kind: latency, delay: 1m}                        | did not answer     | held
          {kind: command-delay, commands: get, delay: 1m}   | did not answer     | held
          {kind: bandwidth, rate: 1}                        | did not answer     | bytes wait
          {kind: partition}                                 | did not answer     | held back
          {kind: fragment, size: 1, gap: 1m}                | did not answer     | cuts
          {kind: reset, for: 1m}                            | broke off          | reset
          {kind: refuse}                                    | Connection refused | was refused
          {kind: drop-reply}                                | broke off          | dropped its reply
          {kind: command-error, commands: GET, message: NO} | refused GET: NO    | with an error
          """)
  void isFeltAndThenHealed(String fault, String symptom, String evidence) {
    try (Rig rig = Rig.onRedis(fault);
        Session before = rig.client()) {
      before.call("SET", "k", "value");

      rig.start();
      Rig.await("the fault to begin", () -> !rig.run.active().isEmpty());
      // Twice, since a busy machine can be slow without any fault.
      Rig.await(
          symptom,
          () ->
              Stream.generate(() -> tryGet(rig)).limit(2).allMatch(seen -> seen.contains(symptom)));

      assertThat(rig.stop()).contains(evidence, "a PING through it is answered");
      try (Session after = rig.client()) {
        assertThat(after.call("GET", "k").text()).isEqualTo("value");
      }
    }
  }

  @Test
  void aFaultThatMeetsNoTrafficHadNoEffect() {
    try (Rig rig = Rig.onRedis("{kind: latency, delay: 5ms, for: 20ms}")) {
      rig.start().run.awaitEnd();

      assertThat(rig.ends()).singleElement().matches(end -> !end.tookEffect() && end.healed());
    }
  }

  @Test
  void aScheduledFaultThatFellIntoAnOutageIsTriedAgainButOneThatWasPlacedThereIsNot() {
    String faults =
        "{kind: kill, for: 1s}, {kind: drop-reply, at: 100ms, for: 50ms},"
            + " {kind: drop-reply, at: 100ms, for: 500ms, every: 20m}";
    try (Rig rig = Rig.onRedis(faults)) {
      rig.start();
      Rig.await("the restart", () -> rig.ends().size() == 2);
      Rig.await(
          "a dropped reply",
          () -> {
            var _ = tryGet(rig);
            return rig.ends().size() == 3;
          });
      assertThat(rig.ends())
          .filteredOn(end -> end.id() > 0)
          .map(end -> end.tookEffect() && end.evidence().contains("tried again"))
          .containsExactly(false, true);
    }
  }

  @Test
  void theProxyIsInThePathOnlyForNetworkFaults() {
    try (Rig rig = Rig.onRedis("pause")) {
      assertThat(rig.run.endpoint()).isEqualTo(rig.target.endpoint());
    }
  }

  private static String tryGet(Rig rig) {
    try (Session session = SocketSession.open(rig.run.endpoint(), Duration.ofMillis(150))) {
      return session.call("GET", "k").text();
    } catch (RunException e) {
      return e.getMessage();
    }
  }
}

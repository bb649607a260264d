package io.redquake.harness.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Against replies that were recorded from the real agent; see {@link ChaosBladeAgentTest}. */
class ChaosBladeReplayTest {
  private static final String PATH = "/sandbox/chaosblade/module/http/chaosblade/";
  private static final String FAULT =
      "{kind: chaosblade, port: %d, for: 1ms, action: delay, flags: {time: 5, --classname: a.B}}";

  private final List<String> requests = new CopyOnWriteArrayList<>();

  @Test
  void hitsAreTheProof() throws IOException {
    Fact.FaultEnd end = replay("created", "three-hits", "destroyed", "unknown");

    assertThat(end).matches(it -> it.tookEffect() && it.healed());
    assertThat(end.evidence()).contains("counted 3 hits");
    assertThat(requests)
        .map(request -> request.split(" ", 2)[0])
        .containsExactly("status", "create", "status", "destroy", "status");
    assertThat(requests.get(1))
        .contains("\"target\":\"jvm\"", "\"classname\":\"a.B\"", "\"time\":\"5\"");
  }

  @Test
  void successWithoutHitsIsNoEffect() throws IOException {
    assertThat(replay("created", "no-hits", "destroyed", "unknown").tookEffect()).isFalse();
  }

  @Test
  void anErrorUnderHttp200IsAnErrorAndIsStillFollowedByDestroy() throws IOException {
    Fact.FaultEnd end = replay("bad-action", "destroyed", "unknown");

    assertThat(end.tookEffect()).isFalse();
    assertThat(end.evidence()).contains("the action not supported");
    assertThat(requests.get(2)).startsWith("destroy");
  }

  @Test
  void destroysWordIsNotTakenForHealing() throws IOException {
    assertThat(replay("created", "three-hits", "destroyed", "three-hits").healed()).isFalse();
  }

  @Test
  void refusesWhatCannotBeProvedOrWasNotAllowed() {
    assertThatThrownBy(() -> Rig.plan("{kind: chaosblade, port: 1, action: full-gc}", 1, Rig.RUN))
        .hasMessageContaining("counts no hits");
    assertThatThrownBy(
            () -> Rig.plan("{kind: chaosblade, home: nowhere, action: delay}", 1, Rig.RUN))
        .hasMessageContaining("is not ChaosBlade's folder");
    assertThatThrownBy(
            () -> Rig.plan(FAULT.formatted(1), 1, Rig.RUN).check(Rig.spec("reference"), false))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("--allow-disruption");
  }

  private Fact.FaultEnd replay(String... script) throws IOException {
    Properties recorded = new Properties();
    try (InputStream file = getClass().getResourceAsStream("chaosblade-replies.properties")) {
      recorded.load(file);
    }
    Queue<String> replies = new ConcurrentLinkedQueue<>(List.of("unknown"));
    replies.addAll(List.of(script));
    HttpServer agent =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    agent.createContext(
        PATH,
        exchange -> {
          String action = exchange.getRequestURI().getPath().substring(PATH.length());
          requests.add(action + " " + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          byte[] body = recorded.getProperty(replies.remove()).getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    agent.start();
    try (Rig rig = Rig.onRedis(FAULT.formatted(agent.getAddress().getPort()))) {
      rig.start().run.awaitEnd();
      assertThat(replies).isEmpty();
      return rig.ends().getFirst();
    } finally {
      agent.stop(0);
    }
  }
}

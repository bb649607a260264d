package io.redquake.harness.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.compare.Variant;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.target.Info;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.RealServer;
import io.redquake.workloads.BundledScenarios;
import io.redquake.workloads.api.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** The experiments' own parts. What they find about speed is in docs/experiments.md. */
class ExperimentsTest {
  private static final List<String> BRIEFLY =
      Cli.flags("--warmup 0s --duration 300ms --timeout 60s");

  @TempDir Path folder;

  static Stream<String> experiments() {
    return BundledScenarios.names().stream().filter(name -> name.startsWith("advice-"));
  }

  @ParameterizedTest
  @MethodSource("experiments")
  void everyVariantIsValidAndDiffersAndAllFitInAMinute(String name) {
    Draft draft = Draft.bundled(name).set("the test", "seed=1");
    List<Scenario> sides =
        Variant.of(draft, List.of(), List.of()).stream().map(side -> side.draft().read()).toList();
    assertThat(sides.stream().map(Scenario::resolvedYaml)).doesNotHaveDuplicates();
    assertThat(
            sides.stream()
                .mapToLong(side -> side.load().warmup().plus(side.load().duration()).toSeconds())
                .sum())
        .isLessThanOrEqualTo(40);
  }

  @Test
  void aTransactionGoesOnAfterAnErrorAndAScriptStopsAndNeitherRollsBack() {
    try (RealServer server = RealServer.start(folder)) {
      Path out = folder.resolve("out");
      Cli.Result result =
          Cli.execute(
                  "compare", "advice-atomicity", "--target", server.uri(), BRIEFLY, "--out", out)
              .expectExit(0);
      assertThat(result.output()).contains("MULTI of 1000", "went on after the error");
      JsonNode sides = RunFiles.JSON.readTree(out.resolve(RunFiles.RESULT)).path("sides");
      assertThat(sides.findValues("rolled back")).extracting(JsonNode::asDouble).containsOnly(0.0);
      assertThat(sides.findValues("went on after the error"))
          .extracting(JsonNode::asDouble)
          .containsExactly(100.0, 100.0, 100.0, 0.0);
      List<Double> interleaved =
          sides.findValues("interleaved").stream().map(JsonNode::asDouble).toList();
      assertThat(interleaved.get(1)).isPositive();
      assertThat(interleaved.subList(2, 4)).containsOnly(0.0);
      assertThat(
              Variant.of(
                  Draft.load(out.resolve(RunFiles.SCENARIO).toString()), List.of(), List.of()))
          .hasSize(4);
    }
  }

  @Test
  void withoutReuseEveryRequestHasAConnectionOfItsOwn() {
    try (RealServer server = RealServer.start(folder);
        Session admin =
            SocketSession.open(Endpoint.loopback(server.port()), Duration.ofMinutes(1))) {
      List<String> flags =
          Cli.flags(
              "--keys 10 --connections 1 --set load.driver.reuse-connections=no --target "
                  + server.uri());
      long requests = Cli.run(folder, flags, BRIEFLY).expectExit(0).number("/operations/ok");
      assertThat(Info.of(admin, "stats").number("total_connections_received"))
          .isBetween(requests, requests + 50);
      Cli.run(folder, flags, "--rate", 10).expectExit(2);
    }
  }

  @Test
  void aBigHashIsRemovedInEachWay() {
    List<String> faults =
        Stream.of("del", "unlink", "batches", "expiry")
            .map(way -> "{kind: big-delete, size: 3000, by: " + way + "}")
            .toList();
    try (RealServer server = RealServer.start(folder)) {
      Cli.Result run =
          Cli.run(
              folder,
              "--target",
              server.uri(),
              Cli.flags("--allow-disruption --keys 10 --rate 100 --warmup 0s --duration 2s"),
              "--set",
              "faults=" + faults);
      assertThat(run.json().path("faults").findValues("tookEffect"))
          .as(run.output())
          .extracting(JsonNode::asBoolean)
          .containsExactly(true, true, true, true);
    }
  }
}

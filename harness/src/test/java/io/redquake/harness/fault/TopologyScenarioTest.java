package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.run.Interrupt;
import io.redquake.harness.run.Progress;
import io.redquake.harness.run.RunFolder;
import io.redquake.harness.run.RunOptions;
import io.redquake.harness.run.Runner;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.target.Info;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.Reports;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The bundled scenarios for several nodes, shortened. */
class TopologyScenarioTest {
  private static final int MOST_APPENDS_OF_A_TRANSACTION = 4;

  @TempDir private Path scratch;

  @BeforeEach
  void requireRedis() {
    var _ = Programs.onPath("redis-server");
  }

  /**
   * The old primary fsyncs every write, and is started again only when the load ends. Until
   * Sentinel demotes it, what it has and its successor lacks can be counted without any history.
   */
  @Test
  void theWritesLostInAFailoverAreThoseThatOnlyTheOldPrimaryHas() throws IOException {
    Draft draft = Draft.bundled("sentinel-failover");
    for (String change :
        Cli.flags(
            "load.rate=100 load.connections=2 load.pipeline=1 load.warmup=0 load.duration=8s"
                + " faults.0.at=0 faults.0.delay=1s faults.1.at=2s faults.1.for=6s"
                + " target.sentinels=1 expect.lost-writes=none")) {
      draft = draft.set("test", change);
    }
    Set<String> onlyOnOld = new HashSet<>();
    Progress inspector =
        new Progress() {
          private final List<Endpoint> nodes = new ArrayList<>();

          @Override
          public void step(String what) {
            if (what.startsWith("The server is at")) {
              nodes.add(Endpoint.loopback(number(what, ":")));
              try (Session primary = SocketSession.open(nodes.getFirst(), Rig.PATIENCE)) {
                nodes.add(
                    Endpoint.loopback(
                        number(Info.of(primary, "replication").text("slave0"), "port=")));
              }
            } else if (what.equals("Checking")) {
              onlyOnOld.addAll(elements(nodes.getFirst()));
              onlyOnOld.removeAll(elements(nodes.getLast()));
            }
          }
        };

    Path folder =
        new Runner(RunOptions.DEFAULT, inspector, new Interrupt())
            .run(draft.read(), () -> new RunFolder(scratch));

    Reports.Outcome outcome = Reports.build(folder);
    JsonNode result = RunFiles.JSON.readTree(folder.resolve(RunFiles.RESULT));
    long unacknowledged = MOST_APPENDS_OF_A_TRANSACTION * result.at("/operations/unknown").asLong();
    assertThat(outcome.exitCode()).as(outcome.summary()).isEqualTo(3);
    assertThat(result.at("/checks/0/lostWrites/count").asLong())
        .isPositive()
        .isBetween(onlyOnOld.size() - unacknowledged, (long) onlyOnOld.size());
    assertThat(figure(result, "failover time")).isGreaterThan(500);
  }

  @Test
  void aLaggingReplicaGivesStaleReads() {
    String shorter =
        "stale-reads --duration 3s --warmup 0 --rate 300 --set faults.0.at=0 --set faults.0.delay=1s"
            + " --set expect.stale-reads=100ms";

    Cli.Result run = Cli.run(scratch, Cli.flags(shorter)).expectExit(3);

    assertThat(figure(run.json(), "worst staleness")).isGreaterThan(100);
  }

  @Test
  void everyWorkloadPassesWhileSlotsInUseMove() {
    String flags =
        "reshard --duration 5s --warmup 0 --rate 1500 --timeout 30s --connections 8"
            + " --workload cache,batch,register,counter,transfer,optimistic,list-append,stock,"
            + "rate-limit,lock,queue,leaderboard,expiry,bigkey"
            + " --set workloads.cache.keys=100 --set workloads.bigkey.weight=0.05 --set";
    String faults = "faults=[{kind: reshard, for: 1s, slots: 20}]";
    Cli.Result run = Cli.run(scratch, Cli.flags(flags), faults);
    JsonNode result = run.json();
    assertThat(result.requiredAt("/errorShare").asDouble()).as(run.output()).isZero();
    assertThat(result.at("/faults/0/healed").asBoolean()).as(run.output()).isTrue();
    assertThat(result.at("/checks").findValuesAsString("outcome")).containsOnly("valid");
    assertThat(result.at("/nodes").findValues("redirects")).anyMatch(count -> count.asLong() > 0);
    assertThat(result.at("/nodes").findValues("share"))
        .hasSize(3)
        .allMatch(share -> share.asDouble() >= 0.2);
  }

  @Test
  void keysInTwoSlotsAreRefusedByName() {
    assertThat(Cli.run(scratch, "crossslot").expectExit(2).output())
        .contains("CROSSSLOT", "cart:", "orders:");
  }

  private static double figure(JsonNode result, String name) {
    return result
        .at("/figures")
        .valueStream()
        .filter(figure -> figure.path("name").asString().startsWith(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no " + name + " in " + result.at("/figures")))
        .path("value")
        .asDouble();
  }

  private static int number(String text, String after) {
    return Integer.parseInt(text.replaceFirst(".*?" + after + "(\\d+).*", "$1"));
  }

  /** Every element of every list, with its key. */
  private static Set<String> elements(Endpoint node) {
    Set<String> elements = new HashSet<>();
    try (Session session = SocketSession.open(node, Rig.PATIENCE)) {
      for (String key : texts(session.call("KEYS", "*"))) {
        texts(session.attempt("LRANGE", key, 0, -1))
            .forEach(element -> elements.add(key + " " + element));
      }
    }
    return elements;
  }

  private static List<String> texts(ReplyReader reply) {
    return IntStream.range(0, reply.elements()).mapToObj(_ -> reply.next().text()).toList();
  }
}

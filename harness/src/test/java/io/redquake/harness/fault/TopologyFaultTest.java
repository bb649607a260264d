package io.redquake.harness.fault;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Layout;
import io.redquake.harness.topology.Seeds;
import io.redquake.harness.topology.Slots;
import io.redquake.reports.facts.Fact;
import io.redquake.testing.Programs;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Groups of real servers, and the faults that need one. */
class TopologyFaultTest {
  private final Path redis = Programs.onPath("redis-server");

  @Test
  void aPartitionKeepsWritesFromReplicasButNotClientsFromNodes() {
    try (Rig rig = group(redis, "replicated, replicas: 2", "replication-partition")) {
      Layout.Shard shard = shard(rig, 0);
      Endpoint replica = shard.replicas().getLast();
      rig.start();
      Rig.await("a write that no replica acknowledges", () -> isUnreplicated(shard.primary()));
      // That write may have got through just before the partition, and only its ACK not.
      String onPrimary = ask(shard.primary(), "INCR", "n");
      assertThat(ask(replica, "GET", "n")).isNotEqualTo(onPrimary);

      assertThat(rig.stop()).contains("held back", replica + " has caught up");
      assertThat(ask(replica, "GET", "n")).isEqualTo(onPrimary);
    }
  }

  @Test
  void aFailoverWithoutSentinelLosesNothingAndOutlastsARestart() {
    try (Rig rig =
        group(
            redis,
            "replicated, replicas: 2",
            "failover, {kind: kill, at: 1s, for: 0, node: replica}")) {
      Layout.Shard before = shard(rig, 0);
      ask(before.primary(), "SET", "k", "kept");

      rig.start().finish();
      rig.run.stop();

      Endpoint primary = shard(rig, 0).primary();
      assertThat(primary).isIn(before.replicas());
      assertThat(ask(primary, "GET", "k")).isEqualTo("kept");
      assertThat(shard(rig, 0).replicas()).allMatch(node -> Nodes.roleOf(node).equals("slave"));
      assertThat(rig.run.outages()).map(CheckContext.Outage::kind).contains("failover", "kill");
    }
  }

  @Test
  void sentinelReplacesAKilledPrimaryAndTheDelayedWritesAreGone() {
    // The pause of a server that is gone is not what the failover is timed from.
    String faults =
        "{kind: replication-delay, delay: 5m}, {kind: kill, at: 1500ms, for: 5m},"
            + " {kind: pause, at: 1800ms, for: 1ms}";
    try (Rig rig = group(redis, "sentinel, failover-after: 500ms", faults)) {
      Endpoint old = shard(rig, 0).primary();
      rig.start();
      Rig.await("a write that the replica lacks", () -> isUnreplicated(old));
      ask(old, "SET", "late", 1);
      Rig.await("the failover", () -> rig.facts.stream().anyMatch(Fact.Figure.class::isInstance));

      rig.stop();

      Endpoint successor = shard(rig, 0).primary();
      assertThat(successor).isNotEqualTo(old);
      assertThat(ask(successor, "EXISTS", "late")).isEqualTo("0");
      assertThat(rig.facts)
          .filteredOn(Fact.Figure.class::isInstance)
          .singleElement()
          .matches(figure -> ((Fact.Figure) figure).value() > 300);
      assertThat(rig.facts.toString()).contains("after the fault 'kill' began");
    }
  }

  @Test
  void somebodysSentinelGroupIsFoundFromItsUriAndFailedOver() {
    String started =
        "{use: 'process:"
            + Programs.valkey9("valkey-server")
            + "', topology: sentinel, sentinels: 1}";
    try (Target group = Rig.spec(started).start(false)) {
      Seeds.Sentinel seeds = (Seeds.Sentinel) group.seeds();
      String hosts =
          seeds.sentinels().stream().map(Endpoint::toString).collect(Collectors.joining(","));
      try (Rig rig =
          new Rig("'redis-sentinel://" + hosts + "/" + seeds.group() + "'", "failover")) {
        assertThat(rig.target.endpoint().address()).isEqualTo(group.endpoint().address());

        assertThat(rig.start().finish()).contains("another node was the primary");

        assertThat(shard(rig, 0).primary().address()).isNotEqualTo(group.endpoint().address());
      }
    }
  }

  @Test
  void aClusterTakesFaultsByShardAndRole() {
    String faults =
        "{kind: reshard, shard: 3, slots: 5}, {kind: failover, shard: 2},"
            + " {kind: expiry-storm, size: 100}, {kind: script-flush, node: replica},"
            + " {kind: refuse, shard: 1, node: primary, for: 5m}";
    try (Rig rig = group(Programs.redis8("redis-server"), "cluster, replicas: 1", faults)) {
      Layout before = Discovery.of(rig.target.seeds(), Rig.PATIENCE);
      List<Endpoint> primaries = before.primaries();
      assertThat(before.nodes()).hasSize(6);
      // This key is in slot 15495, of the third shard.
      assertThat(ask(primaries.get(2), "SET", "a", "kept")).isEqualTo("OK");

      rig.start();
      Rig.await("four faults to end", () -> rig.ends().size() == 4);
      assertThat(Nodes.roleOf(rig.run.route(primaries.get(0)))).isEmpty();
      Rig.await(
          "another node's route",
          () -> Nodes.roleOf(rig.run.route(primaries.get(2))).equals("master"));

      assertThat(rig.stop()).contains("moved 5 slots with 1 keys", "every primary sees them back");
      assertThat(ask(primaries.get(2), "GET", "a")).isEqualTo("kept");
      assertThat(info(primaries.get(0)).fields())
          .containsKeys("cmdstat_restore-asking", "cmdstat_pexpire");
      assertThat(info(before.shards().get(0).replicas().getFirst()).fields())
          .containsKey("cmdstat_script|flush");
      assertThat(shard(rig, 1).primary()).isEqualTo(before.shards().get(1).replicas().getFirst());
    }
  }

  @Test
  void movingEmptySlotsHasAnEffectOnlyIfSomebodyIsRedirected() {
    String faults =
        "{kind: reshard, shard: 2, slots: 1}, {kind: reshard, at: 1s, slots: 1, for: 5m}";
    try (Rig rig = group(redis, "cluster, shards: 2", faults)) {
      Endpoint home = shard(rig, 0).primary();
      String inSlotOne =
          IntStream.iterate(0, n -> n + 1)
              .mapToObj(Integer::toString)
              .filter(key -> Slots.of(key.getBytes(US_ASCII)) == 1)
              .findFirst()
              .orElseThrow();
      rig.start();
      Rig.await("a redirect", () -> ask(home, "GET", inSlotOne).startsWith("MOVED 1 "));
      rig.run.stop();
      assertThat(rig.ends()).allMatch(end -> end.tookEffect() == (end.id() == 1)).hasSize(2);
      assertThat(rig.ends()).allMatch(Fact.FaultEnd::healed);
      assertThat(ask(home, "EXISTS", inSlotOne)).isEqualTo("0");
    }
  }

  @Test
  void onlyTheFirstGeneratorTouchesTheServer() {
    try (Rig rig = Rig.onRedis("")) {
      FaultPlan plan =
          Rig.plan("script-flush, {kind: exec, start: [no-such-program]}, reset", 1, Rig.RUN);
      try (FaultRun second =
          plan.forGenerator(2).prepare(rig.target, "", rig.clock, rig.facts::add)) {
        second.start(0);
        second.awaitEnd();

        assertThat(second.endpoint()).isNotEqualTo(rig.target.endpoint());
        assertThat(second.outages()).map(CheckContext.Outage::kind).containsExactly("exec");
      }
      assertThat(rig.ends())
          .filteredOn(end -> end.evidence().contains("first generator"))
          .hasSize(2);
      assertThat(rig.info().fields()).doesNotContainKey("cmdstat_script|flush");
    }
  }

  private static Rig group(Path program, String topology, String faults) {
    return new Rig(
        "{use: 'process:%s', config: {requirepass: 'se same'}, topology: %s}"
            .formatted(program, topology),
        faults);
  }

  private static Layout.Shard shard(Rig rig, int index) {
    return Discovery.of(rig.target.seeds(), Rig.PATIENCE).shards().get(index);
  }

  private static boolean isUnreplicated(Endpoint primary) {
    try (Session session = SocketSession.open(primary, Rig.PATIENCE)) {
      session.call("INCR", "n");
      return session.call("WAIT", 1, 300).longOr(-1) == 0;
    }
  }

  private static String ask(Endpoint node, Object... command) {
    try (Session session = SocketSession.open(node, Rig.PATIENCE)) {
      return session.attempt(command).text();
    }
  }

  private static Info info(Endpoint node) {
    try (Session session = SocketSession.open(node, Rig.PATIENCE)) {
      return Info.of(session, "all");
    }
  }
}

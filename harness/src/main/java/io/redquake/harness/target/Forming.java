package io.redquake.harness.target;

import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.ServerGroup.Member;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Seeds;
import io.redquake.harness.topology.Slots;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Joins freshly started servers into a group, and waits until they agree on it. */
final class Forming {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  private Forming() {}

  /** The first {@code shards} members share the slots evenly, and the others replicate them. */
  static void cluster(List<Member> members, int shards) {
    for (int i = 0; i < members.size(); i++) {
      int index = i;
      var _ = ask(members.get(i).server(), session -> introduce(session, members, index, shards));
    }
    for (int i = shards; i < members.size(); i++) {
      String primary =
          ask(members.get(i % shards).server(), session -> session.call("CLUSTER", "MYID").text());
      await(
          members.get(i).server(),
          "learn of its primary",
          session -> !session.attempt("CLUSTER", "REPLICATE", primary).isError());
    }
    awaitSync(members.subList(shards, members.size()));
    // CLUSTER SLOTS leaves out a replica that has yet to get a write, and this one changes nothing.
    members
        .subList(0, shards)
        .forEach(primary -> ask(primary.server(), session -> session.call("FUNCTION", "FLUSH")));
    for (Member member : members) {
      Seeds itself = new Seeds.Cluster(List.of(member.endpoint()));
      await(
          member.server(),
          "see the whole cluster",
          session ->
              session.call("CLUSTER", "INFO").text().contains("cluster_state:ok")
                  && Discovery.of(itself, LIMIT).nodes().size() == members.size());
    }
  }

  static void awaitSync(List<Member> replicas) {
    for (Member replica : replicas) {
      await(
          replica.server(),
          "get in sync with its primary",
          session -> Info.of(session, "replication").text("master_link_status").equals("up"));
    }
  }

  static void awaitSentinels(List<StartedServer> sentinels, String group, int replicas) {
    for (StartedServer sentinel : sentinels) {
      await(
          sentinel,
          "find the replicas and the other Sentinels",
          session ->
              session.call("SENTINEL", "SENTINELS", group).elements() == sentinels.size() - 1
                  && soundReplicas(session.call("SENTINEL", "REPLICAS", group)) == replicas);
    }
  }

  private static int soundReplicas(ReplyReader reply) {
    int sound = 0;
    while (reply.hasNext()) {
      if (reply.next().elements() == 0 && reply.text().equals("master-link-status")) {
        sound += reply.next().text().equals("ok") ? 1 : 0;
      }
    }
    return sound;
  }

  private static boolean introduce(Session session, List<Member> members, int index, int shards) {
    if (index < shards) {
      // This works only while the node knows no other, so each meets only those before it.
      session.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
      session.call(
          "CLUSTER",
          "ADDSLOTSRANGE",
          Slots.COUNT * index / shards,
          Slots.COUNT * (index + 1) / shards - 1);
    }
    for (Member earlier : members.subList(0, index)) {
      session.call("CLUSTER", "MEET", Ports.LOOPBACK, earlier.port(), earlier.busPort());
    }
    return true;
  }

  private static void await(StartedServer server, String what, Predicate<Session> isDone) {
    if (!Polling.eventually(LIMIT, () -> ask(server, isDone::test))) {
      throw Readiness.failure(server, "at " + server.endpoint() + " did not " + what + " in time");
    }
  }

  private static <T> T ask(StartedServer server, Function<Session, T> question) {
    try (Session session = SocketSession.open(server.endpoint(), LIMIT)) {
      return question.apply(session);
    } catch (RunException e) {
      throw server.isAlive() ? e : Readiness.failure(server, "ended while joining the others");
    }
  }
}

package io.redquake.benchmarks.generator;

import io.redquake.benchmarks.Child;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.topology.Seeds;
import io.redquake.harness.topology.Sessions;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** What the generators load: one Valkey, or a cluster of three, all on the servers' core. */
final class Servers implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final List<RealServer> nodes = new ArrayList<>();

  Servers(Path folder, boolean cluster) throws IOException, InterruptedException {
    while (nodes.size() < (cluster ? 3 : 1)) {
      nodes.add(
          RealServer.start(
              Programs.valkey9("valkey-server"),
              Files.createTempDirectory(folder, "node"),
              "--cluster-enabled",
              cluster ? "yes" : "no",
              "--cluster-port",
              "" + RealServer.freePort()));
      Child.pin(nodes.getLast().pid(), Child.SERVER_CORE);
    }
    if (cluster) {
      formCluster();
    }
  }

  boolean isCluster() {
    return nodes.size() > 1;
  }

  RealServer first() {
    return nodes.getFirst();
  }

  Session open() {
    Endpoint seed = Endpoint.loopback(first().port());
    return Sessions.open(
        isCluster() ? new Seeds.Cluster(List.of(seed)) : new Seeds.Standalone(seed), PATIENCE);
  }

  long commandsProcessed() {
    return sum(session -> Info.of(session, "stats").number("total_commands_processed"));
  }

  @Override
  public void close() {
    nodes.forEach(RealServer::close);
  }

  private void formCluster() throws InterruptedException {
    List<Object> command = new ArrayList<>(List.of(Programs.valkey9("valkey-cli"), "--cluster"));
    command.add("create");
    nodes.forEach(node -> command.add("127.0.0.1:" + node.port()));
    command.add("--cluster-yes");
    try (Child create = new Child(Child.GENERATOR_CORE, command)) {
      create.awaitSuccess();
    }
    for (int tries = 0; tries < 300 && sum(Servers::countIfUp) < nodes.size(); tries++) {
      Thread.sleep(100);
    }
  }

  private static long countIfUp(Session node) {
    return node.call("CLUSTER", "INFO").text().contains("cluster_state:ok") ? 1 : 0;
  }

  private long sum(ToLongFunction<Session> question) {
    long sum = 0;
    for (RealServer node : nodes) {
      try (Session session = SocketSession.open(Endpoint.loopback(node.port()), PATIENCE)) {
        sum += question.applyAsLong(session);
      }
    }
    return sum;
  }
}

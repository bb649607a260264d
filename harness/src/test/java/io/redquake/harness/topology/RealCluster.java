package io.redquake.harness.topology;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.params.MigrateParams;

/** Somebody's cluster of three primaries, set up and resharded without any of Redquake's code. */
final class RealCluster implements AutoCloseable {
  private static final int SHARDS = 3;
  private static final String HOST = "127.0.0.1";

  final List<Jedis> nodes = new ArrayList<>();
  private final List<RealServer> servers = new ArrayList<>();
  private final List<String> ids = new ArrayList<>();

  RealCluster(Path scratch) {
    for (int shard = 0; shard < SHARDS; shard++) {
      int busPort = RealServer.freePort();
      RealServer server =
          RealServer.start(
              Programs.redis72("redis-server"),
              Cli.newFolder(scratch),
              Cli.flags("--cluster-enabled yes --cluster-port " + busPort).toArray(String[]::new));
      Jedis node = new Jedis(HOST, server.port(), 60_000);
      node.clusterAddSlotsRange(
          shard * Slots.COUNT / SHARDS, (shard + 1) * Slots.COUNT / SHARDS - 1);
      node.clusterSetConfigEpoch(shard + 1);
      for (Jedis other : nodes) {
        other.sendCommand(Protocol.Command.CLUSTER, "MEET", HOST, "" + server.port(), "" + busPort);
      }
      servers.add(server);
      nodes.add(node);
      ids.add(node.clusterMyId());
    }
    Cli.await(() -> nodes.stream().allMatch(n -> n.clusterInfo().contains("cluster_state:ok")));
  }

  String uri() {
    return servers.getFirst().uri();
  }

  /** Moves the slot of one of a node's keys to the next node, slowly, a key at a time. */
  void moveASlotInUse(int from) throws InterruptedException {
    int to = (from + 1) % SHARDS;
    Jedis source = nodes.get(from);
    String someKey = source.randomKey();
    if (someKey == null) {
      return;
    }
    int slot = (int) source.clusterKeySlot(someKey);
    nodes.get(to).clusterSetSlotImporting(slot, ids.get(from));
    source.clusterSetSlotMigrating(slot, ids.get(to));
    for (List<String> keys = source.clusterGetKeysInSlot(slot, 1);
        !keys.isEmpty();
        keys = source.clusterGetKeysInSlot(slot, 10)) {
      source.migrate(
          HOST,
          servers.get(to).port(),
          0,
          60_000,
          new MigrateParams(),
          keys.toArray(String[]::new));
      Thread.sleep(10);
    }
    nodes.get(to).clusterSetSlotNode(slot, ids.get(to));
    source.clusterSetSlotNode(slot, ids.get(to));
    nodes.get((to + 1) % SHARDS).clusterSetSlotNode(slot, ids.get(to));
  }

  @Override
  public void close() {
    nodes.forEach(Jedis::close);
    servers.forEach(RealServer::close);
  }
}

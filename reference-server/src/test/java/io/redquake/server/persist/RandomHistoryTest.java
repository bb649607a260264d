package io.redquake.server.persist;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.differential.Request;
import io.redquake.protocol.differential.SequenceGenerator;
import io.redquake.protocol.differential.Step;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.server.WithServer;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever commands run, the log and the stream to replicas repeat their effects. For a longer run:
 * {@code -Dredquake.histories=1000}.
 */
class RandomHistoryTest {
  private static final int SEEDS = Integer.getInteger("redquake.histories", 20);
  private static final int STEPS = 400;

  @TempDir Path folder;
  @TempDir Path redisFolder;
  @TempDir Path lastFolder;

  /** Redis follows this server, and another of this kind follows Redis. */
  @Test
  void theLogAndAChainOfReplicasEndWithThePrimarysData() {
    try (EmbeddedServer primary = Data.serve(folder, "--appendonly yes --appendfsync no");
        RealServer redis = RealServer.start(Programs.redis72("redis-server"), redisFolder);
        EmbeddedServer last = Data.serve(lastFolder, "");
        TestClient client = new TestClient(primary.port());
        TestClient lastClient = new TestClient(last.port())) {
      follow(redis.port(), primary.port());
      follow(last.port(), redis.port());
      for (int seed = 0; seed < SEEDS; seed++) {
        client.call("CONFIG", "SET", "aof-use-rdb-preamble", seed % 2 == 0 ? "yes" : "no");
        runWithARewrite(client, seed);
        Map<String, Object> data = Data.read(primary.port());
        assertThat(data).hasSizeGreaterThan(1);

        Data.await(client, "aof_rewrite_in_progress", 0);
        assertThat(client.run("WAIT 1 0")).isEqualTo(1L);
        awaitOffset(lastClient, Long.parseLong(client.info("master_repl_offset")));
        assertThat(Data.read(redis.port())).as("Redis, seed %d", seed).isEqualTo(data);
        assertThat(Data.read(last.port())).as("its replica, seed %d", seed).isEqualTo(data);
        assertThat(client.run("DEBUG LOADAOF")).isEqualTo("OK");
        assertThat(Data.read(primary.port())).as("the log, seed %d", seed).isEqualTo(data);
        client.run("FLUSHALL");
      }
    }
  }

  private static void follow(int replicaPort, int primaryPort) {
    try (TestClient replica = new TestClient(replicaPort)) {
      replica.run("CONFIG SET repl-diskless-sync-delay 0");
      replica.call("REPLICAOF", "127.0.0.1", primaryPort);
      Data.await(replica, "master_link_status", "up");
    }
  }

  /** Redis passes the stream on as it is, so offsets are the same all down the chain. */
  private static void awaitOffset(TestClient replica, long offset) {
    WithServer.eventually(() -> Long.parseLong(replica.info("slave_repl_offset")) >= offset);
  }

  private static void runWithARewrite(TestClient client, long seed) {
    List<Step> steps = new ArrayList<>(new SequenceGenerator(seed, "k:").generate(STEPS));
    steps.add(STEPS / 2, new Step(List.of(Request.of("BGREWRITEAOF"))));
    List<Request> requests = steps.stream().flatMap(step -> step.requests().stream()).toList();
    RespWriter pipeline = new RespWriter();
    requests.forEach(request -> request.writeTo(pipeline));
    client.sendRaw(pipeline.toByteArray());
    requests.forEach(request -> client.read());
  }
}

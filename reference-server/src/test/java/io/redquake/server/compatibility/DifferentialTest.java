package io.redquake.server.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.differential.Difference;
import io.redquake.protocol.differential.Reply;
import io.redquake.protocol.differential.ReplyComparison;
import io.redquake.protocol.differential.SequenceGenerator;
import io.redquake.protocol.differential.Step;
import io.redquake.server.EmbeddedServer;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Seeded command sequences get the same replies from this server as from Redis 7.2. For a longer
 * run: {@code -Dredquake.differential.seeds=2000}.
 */
class DifferentialTest {
  private static final int SEEDS = Integer.getInteger("redquake.differential.seeds", 15);
  private static final int STEPS = 600;
  private static final String TIGHT_LIMITS =
      "--hash-max-listpack-entries 3 --set-max-intset-entries 4 --set-max-listpack-entries 2"
          + " --zset-max-ziplist-entries 3 --list-max-listpack-size 2";

  @TempDir Path folder;

  @ParameterizedTest(name = "RESP{0}, tight encoding limits: {1}")
  @CsvSource({"2, false, 0", "3, false, 1000000", "2, true, 2000000", "3, true, 3000000"})
  void repliesAreThoseOfRedis(int protocol, boolean tight, long firstSeed) throws IOException {
    String[] options = tight ? TIGHT_LIMITS.split(" ", -1) : new String[0];
    try (RealServer redis = startRedis(options);
        EmbeddedServer server = EmbeddedServer.start(options);
        StepClient standard = new StepClient(redis.port());
        StepClient candidate = new StepClient(server.port())) {
      standard.call("HELLO", "" + protocol);
      candidate.call("HELLO", "" + protocol);
      assertThat(firstDifferences(standard, candidate, firstSeed, SEEDS)).isEmpty();
    }
  }

  @Test
  void aPlantedDifferenceIsFound() throws IOException {
    try (RealServer redis = startRedis();
        RealServer altered = startRedis("--rename-command", "HGETALL", "");
        StepClient standard = new StepClient(redis.port());
        StepClient candidate = new StepClient(altered.port())) {
      assertThat(String.join("\n", firstDifferences(standard, candidate, 0, 1)))
          .contains("HGETALL");
    }
  }

  @Test
  void keyspaceEventsAreThoseOfRedis() throws IOException {
    try (RealServer redis = startRedis();
        EmbeddedServer server = EmbeddedServer.start()) {
      for (int seed = 0; seed < SEEDS; seed++) {
        List<String> expected = events(redis.port(), seed);
        List<String> actual = events(server.port(), seed);
        assertThat(expected).hasSizeGreaterThan(STEPS / 10);
        int same = Math.max(0, Arrays.mismatch(expected.toArray(), actual.toArray()) - 3);
        assertThat(actual.stream().skip(same).limit(8).toList())
            .as("seed %d", seed)
            .isEqualTo(expected.stream().skip(same).limit(8).toList());
      }
    }
  }

  @Test
  void commandsOnlyWriteKeysWithThePrefix() throws IOException {
    try (EmbeddedServer server = EmbeddedServer.start();
        StepClient client = new StepClient(server.port())) {
      for (int seed = 0; seed < SEEDS; seed++) {
        SequenceGenerator generator = new SequenceGenerator(seed, "own:");
        client.run(generator.generate(STEPS));
        assertThat(client.call("KEYS", "*").elements())
            .isNotEmpty()
            .allMatch(key -> key.text().startsWith("own:"));
        client.run(List.of(generator.cleanUp()));
        assertThat(client.call("DBSIZE").text()).isEqualTo("0");
      }
    }
  }

  private static List<String> events(int port, int seed) throws IOException {
    try (StepClient client = new StepClient(port);
        StepClient listener = new StepClient(port)) {
      client.call("FLUSHALL");
      client.call("CONFIG", "SET", "notify-keyspace-events", "EAn");
      listener.call("PSUBSCRIBE", "*");
      client.run(new SequenceGenerator(seed, "k:").generate(STEPS));
      client.call("PUBLISH", "end", "end");
      List<String> events = new ArrayList<>();
      while (events.isEmpty() || !events.getLast().equals("end end")) {
        List<Reply> message = listener.read().elements();
        events.add(message.get(2).text() + " " + message.get(3).text());
      }
      return events;
    }
  }

  /** At most one for each seed, since the servers' data may differ from then on. */
  private static List<String> firstDifferences(
      StepClient standard, StepClient candidate, long firstSeed, int seeds) throws IOException {
    List<String> found = new ArrayList<>();
    for (long seed = firstSeed; seed < firstSeed + seeds && found.size() < 10; seed++) {
      SequenceGenerator generator = new SequenceGenerator(seed, "k:");
      List<Step> steps = new ArrayList<>(generator.generate(STEPS));
      steps.add(generator.cleanUp());
      List<List<Reply>> expected = standard.run(steps);
      List<List<Reply>> actual = candidate.run(steps);
      for (int i = 0; i < steps.size(); i++) {
        List<Difference> differences =
            ReplyComparison.compare(steps.get(i), expected.get(i), actual.get(i));
        if (!differences.isEmpty()) {
          String text = differences.getFirst().toString().replaceAll("(?m)^(.{300}).+$", "$1...");
          found.add("%nseed %d, step %d: %s".formatted(seed, i, text));
          break;
        }
      }
    }
    return found;
  }

  private RealServer startRedis(String... options) {
    String[] all =
        Stream.concat(Stream.of("--locale-collate", "C"), Stream.of(options))
            .toArray(String[]::new);
    return RealServer.start(Programs.redis72("redis-server"), folder, all);
  }
}

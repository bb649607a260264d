package io.redquake.server.command.collection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the differential test cannot see: encodings, chance, and what is logged. */
class CollectionCommandsTest {
  private final EmbeddedServer server = EmbeddedServer.start();
  private final TestClient client = new TestClient(server.port());

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "hash-max-ziplist-entries 2, HSET k a 1 b 2, listpack, HSET k c 3, hashtable",
    "hash-max-listpack-value 2, HSET k a 99, listpack, HINCRBY k a 1, hashtable",
    "set-max-intset-entries 2, SADD k 1 2, intset, SADD k 3, hashtable",
    "set-max-listpack-entries 3, SADD k 1 2, intset, SADD k a, listpack",
    "set-max-listpack-entries 2, SADD k a b, listpack, SADD k c, hashtable",
    "set-max-listpack-value 2, SADD k 100, intset, SADD k a, hashtable",
    "zset-max-listpack-entries 2, ZADD k 1 a 2 b, listpack, ZADD k 3 c, skiplist",
    "zset-max-ziplist-value 2, ZADD k 1 ab, listpack, ZADD k 1 abc, skiplist",
    "list-max-listpack-size 2, RPUSH k a b, listpack, RPUSH k c, quicklist",
    "list-max-ziplist-size 4, RPUSH k a b c d e, quicklist, RPOP k 3, listpack"
  })
  void anEncodingConvertsAtItsLimit(
      String setting, String fill, String before, String change, String after) {
    assertThat(client.run("CONFIG SET " + setting)).isEqualTo("OK");
    client.run(fill);
    assertThat(client.run("OBJECT ENCODING k")).isEqualTo(before);
    client.run(change);
    assertThat(client.run("OBJECT ENCODING k")).isEqualTo(after);
  }

  @ParameterizedTest
  @CsvSource({
    "SADD k a, SPOP k, SREM k a",
    "SADD k a b, SPOP k 2, DEL k",
    "HSET k f 0.1, HINCRBYFLOAT k f 0.2, HSET k f 0.3",
    "RPUSH k a b, BRPOP none k 0, RPOP k",
    "RPUSH k a b, BLMPOP 0 2 none k LEFT COUNT 9, LPOP k 2",
    "RPUSH k a b, BLMOVE k to LEFT RIGHT 0, LMOVE k to LEFT RIGHT",
    "RPUSH k a b, BRPOPLPUSH k k 0, RPOPLPUSH k k",
    "ZADD k 1 a, BZPOPMIN k 0, ZPOPMIN k",
    "ZADD k 1 a, ZMPOP 1 k MAX COUNT 9, ZPOPMAX k 1",
    "SADD k a, SADD k a, ''",
    "SETBIT k 1 1, SETBIT k 1 1, ''"
  })
  void theLogGetsWhatRepeatsTheChange(String fill, String command, String logged) {
    client.run(fill);
    assertThat(String.join(" ", loggedBy(command))).isEqualTo(logged);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 1500})
  void poppedMembersAreThoseLoggedAndThoseGone(int count) {
    List<String> members = fillSet(3000);
    List<String> logged = loggedBy("SPOP k " + count);
    logged.retainAll(new HashSet<>(members));
    members.removeAll(new HashSet<>(logged));
    assertThat(logged).hasSize(count).doesNotHaveDuplicates();
    assertThat(new HashSet<>((List<?>) client.run("SMEMBERS k"))).isEqualTo(Set.copyOf(members));
  }

  @ParameterizedTest
  @CsvSource({"10, -50", "10, 5", "200, -1000", "200, 100", "200, 5"})
  void everyMemberIsAsLikelyToBePicked(int size, int count) {
    fillSet(size);
    int expected = 100;
    Map<Object, Integer> picks = new HashMap<>();
    for (int round = 0; round < size * expected / Math.abs(count); round++) {
      ((List<?>) client.run("SRANDMEMBER k " + count))
          .forEach(m -> picks.merge(m, 1, Integer::sum));
    }
    // Seven standard deviations.
    assertThat(picks.values()).hasSize(size).allMatch(n -> Math.abs(n - expected) < 70);
  }

  @Test
  void moreRepeatsThanAReplyCanHoldAreRefused() {
    fillSet(1);
    assertThat(client.run("SRANDMEMBER k -9000000000")).isEqualTo("-ERR value is out of range");
  }

  @Test
  void aScanInSmallStepsMeetsEveryMember() {
    Set<String> unseen = new HashSet<>(fillSet(1000));
    Object cursor = "0";
    for (int steps = 0; steps == 0 || !cursor.equals("0"); steps++) {
      List<?> reply = (List<?>) client.call("SSCAN", "k", cursor, "COUNT", 7);
      cursor = reply.getFirst();
      assertThat((List<?>) reply.getLast()).hasSizeBetween(1, 7);
      ((List<?>) reply.getLast()).forEach(member -> unseen.remove((String) member));
      client.run("SADD k late" + steps);
    }
    assertThat(unseen).isEmpty();
  }

  private List<String> fillSet(int size) {
    List<String> members =
        new ArrayList<>(IntStream.range(0, size).mapToObj(i -> "m" + i).toList());
    client.run("SADD k " + String.join(" ", members));
    return members;
  }

  /** The words of all logged commands, after the SELECT that begins a log. */
  private List<String> loggedBy(String command) {
    StringBuilder log = new StringBuilder();
    server.inspect(running -> {
      running
          .propagation()
          .addSink((resp, at, length) -> log.append(new String(resp, at, length, ISO_8859_1)));
      return running;
    });
    client.run(command);
    String resp = server.inspect(_ -> log.toString());
    return new ArrayList<>(resp.lines().filter(line -> !line.matches("[*$]\\d+")).skip(2).toList());
  }
}

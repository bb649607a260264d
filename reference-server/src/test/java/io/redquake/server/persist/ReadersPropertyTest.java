package io.redquake.server.persist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import io.redquake.server.persist.LogReader.Found;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** The readers of dumps and logs, on files of Redis that are cut or changed at random. */
class ReadersPropertyTest {
  private static final String COMMANDS =
      """
      SET number -70000 PXAT 4102444800000
      SET compressed abcabcabcabcabcabcabcabcabcabcabcabcabcabcabcabc
      RPUSH list a 1 -5000 70000 abcdefghijklmnopqrstuvwxyz
      SADD intset 1 -2 70000
      SADD set a b 1
      HSET hash a 1 b two
      MULTI
      SELECT 7
      ZADD zset 1.5 a -inf b 3 c
      SADD largeSet a b c d e
      HSET largeHash a 1 b 2 c 3 d 4 e 5
      ZADD largeZset 1 a 2 b 3 c 4 d 0.1 e
      EXEC
      """;
  private static final String OPTIONS =
      "--appendonly yes --set-max-listpack-entries 4 --hash-max-listpack-entries 4"
          + " --zset-max-listpack-entries 4 --maxmemory-policy allkeys-lfu";
  private static final String INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";
  private static final String NO_CHECKSUM = "\0".repeat(Long.BYTES);

  private static Path folder;
  private static String dump;
  private static String log;
  private static Map<String, Object> data;
  private static EmbeddedServer server;
  private static TestClient client;

  /** At a place, which wraps around, some bytes give way to others. */
  record Edit(int place, int removed, String inserted) {
    static String applyAll(List<Edit> edits, String file) {
      StringBuilder changed = new StringBuilder(file);
      for (Edit edit : edits) {
        int at = edit.place % changed.length();
        changed.replace(at, at + edit.removed, edit.inserted);
      }
      return changed.toString();
    }
  }

  @BeforeContainer
  static void writeFilesWithRedis() throws IOException {
    Path program = Programs.redis72("redis-server");
    folder = Files.createTempDirectory("redquake-readers");
    try (RealServer redis = RealServer.start(program, folder, OPTIONS.split(" ", -1));
        TestClient writer = new TestClient(redis.port())) {
      COMMANDS.lines().forEach(writer::run);
      writer.run("SAVE");
      data = Data.read(redis.port());
    }
    dump = Files.readString(folder.resolve("dump.rdb"), ISO_8859_1);
    log = Files.readString(folder.resolve(INCREMENT), ISO_8859_1);
    server = Data.serve(folder, "");
    client = new TestClient(server.port());
    assertThat(Data.read(server.port())).hasSize(11).isEqualTo(data);
  }

  @AfterContainer
  static void stop() throws IOException {
    if (server == null) {
      return;
    }
    client.close();
    server.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  @Property(seed = "1", tries = 500)
  void aChangedDumpIsRefusedOrHoldsTheSameData(@ForAll("edits") List<Edit> edits)
      throws IOException {
    if (loads("dump.rdb", Edit.applyAll(edits, dump), "DEBUG RELOAD NOSAVE")) {
      assertThat(Data.read(server.port())).isEqualTo(data);
    }
  }

  @Property(seed = "2", tries = 2_000)
  void withoutAChecksumWhatLoadsIsSound(@ForAll("edits") List<Edit> edits) throws IOException {
    String records = Edit.applyAll(edits, dump.substring(0, dump.length() - Long.BYTES));
    if (loads("dump.rdb", records + NO_CHECKSUM, "DEBUG RELOAD NOSAVE")) {
      assertThat(client.run("DEBUG RELOAD")).isEqualTo("OK");
    }
  }

  @Property(seed = "3", tries = 1_000)
  void aChangedLogIsRefusedOrLosesAtMostItsLastTransaction(@ForAll("edit") Edit edit)
      throws IOException {
    String changed = Edit.applyAll(List.of(edit), log);
    if (loads(INCREMENT, changed, "DEBUG LOADAOF")) {
      String kept = Files.readString(folder.resolve(INCREMENT), ISO_8859_1);
      assertThat(changed).startsWith(kept);
      assertThat(kept).hasSizeGreaterThanOrEqualTo(log.indexOf("*1\r\n$5\r\nMULTI"));
    }
  }

  @Property(seed = "4", tries = 200)
  void everyCutOfAnyLogLeavesItsWholeCommands(@ForAll("commands") List<List<String>> commands)
      throws IOException {
    RespWriter file = new RespWriter();
    List<Integer> ends = new ArrayList<>(List.of(0));
    for (List<String> words : commands) {
      ends.add(file.command(words.stream().map(Data::bytes).toArray()).size());
    }
    for (int size = 0; size <= file.size(); size++) {
      LogReader reader = new LogReader(MemorySegment.ofArray(file.buffer()).asSlice(0, size), 0);
      int whole = 0;
      for (; ends.get(whole) < size && ends.get(whole + 1) <= size; whole++) {
        assertThat(reader.next(folder)).isEqualTo(Found.COMMAND);
        assertThat(
                IntStream.range(0, reader.arguments().count()).mapToObj(reader.arguments()::text))
            .isEqualTo(commands.get(whole));
      }
      assertThat(reader.next(folder)).isEqualTo(ends.contains(size) ? Found.END : Found.CUT_OFF);
      assertThat(reader.commandStart()).isEqualTo((long) ends.get(whole));
    }
  }

  /** A refusal has to name the file and an offset, and leave the file as it is. */
  private static boolean loads(String name, String content, String command) throws IOException {
    Path file = Files.writeString(folder.resolve(name), content, ISO_8859_1);
    Object reply = client.run(command);
    if (!reply.equals("OK")) {
      assertThat(reply).asString().contains("Cannot load", name).containsPattern(" at offset \\d+");
      assertThat(file).content(ISO_8859_1).isEqualTo(content);
    }
    return reply.equals("OK");
  }

  @Provide
  Arbitrary<Edit> edit() {
    Arbitrary<Character> anyByte = Arbitraries.chars().range('\0', '\377');
    Arbitrary<Character> syntax = Arbitraries.chars().with("0199*$#\r\n\0\200\201\303\377");
    return Combinators.combine(
            Arbitraries.integers()
                .between(0, 1 << 20)
                .withDistribution(RandomDistribution.uniform()),
            Arbitraries.of(0, 1, 1, 1, 2),
            Arbitraries.oneOf(anyByte, syntax).map(String::valueOf).list().ofMaxSize(2))
        .as((place, removed, bytes) -> new Edit(place, removed, String.join("", bytes)));
  }

  @Provide
  Arbitrary<List<Edit>> edits() {
    return edit().list().ofMinSize(1).ofMaxSize(2);
  }

  @Provide
  Arbitrary<List<List<String>>> commands() {
    Arbitrary<String> word = Arbitraries.strings().withChars("a1*$#\r\n\0\377").ofMaxLength(12);
    return word.list().ofMinSize(1).ofMaxSize(4).list().ofMaxSize(4);
  }
}

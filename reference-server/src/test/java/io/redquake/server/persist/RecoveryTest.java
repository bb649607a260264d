package io.redquake.server.persist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a start does with files that are cut off, damaged or missing. */
class RecoveryTest {
  private static final String LOG = "--appendonly yes --appendfsync no";
  private static final String BASE = "appendonlydir/appendonly.aof.1.base.rdb";
  private static final String INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";
  private static final String MANIFEST = "appendonlydir/appendonly.aof.manifest";

  private static final String REQUEST = "*1\r\n$4\r\nPING\r\n";

  @TempDir Path folder;

  @Test
  void aCutAtEveryByteOfTheLastTransactionRecovers() throws IOException {
    session(LOG, "SET a 1");
    long before = Files.size(folder.resolve(INCREMENT));
    session(LOG, "MULTI", "INCR a", "SELECT 7", "SET b \r\n" + REQUEST + ".", "EXEC");
    byte[] whole = Files.readAllBytes(folder.resolve(INCREMENT));

    for (int size = (int) before; size <= whole.length; size++) {
      Files.write(folder.resolve(INCREMENT), Arrays.copyOf(whole, size));
      boolean complete = size == whole.length;
      session(LOG, "SET after " + size);
      // What is written after the repair must not be swallowed by the old MULTI.
      assertThat(session(LOG, "GET a", "GET after", "SELECT 7", "EXISTS b"))
          .as("cut at %d", size)
          .containsExactly(complete ? "2" : "1", "" + size, "OK", complete ? 1L : 0L);
    }
  }

  @Test
  void zerosAfterAPowerCutAreACut() throws IOException {
    session(LOG, "SET a 1");
    byte[] whole = Files.readAllBytes(folder.resolve(INCREMENT));
    Files.write(folder.resolve(INCREMENT), Arrays.copyOf(whole, 4096));

    assertThat(session(LOG, "GET a")).containsExactly("1");
    assertThat(folder.resolve(INCREMENT)).hasBinaryContent(whole);
  }

  @ParameterizedTest
  @CsvSource({
    "*3, x3, Not a command at offset 23",
    "$5, $4, Not a command at offset 51",
    "$5, $500, A length reaches over later commands at offset 49",
    "SET, SEX, Unknown command \"SEX\" at offset 23",
    "SET, GET, Wrong number of arguments for \"GET\" at offset 23",
    "0, x, select failed (ERR value is not an integer or out of range) at offset 0",
  })
  void damageStopsTheStartAndIsLeftAlone(String good, String bad, String problem)
      throws IOException {
    session(LOG, "SET a first", "SET b second");
    Path file = folder.resolve(INCREMENT);
    String text = Files.readString(file, ISO_8859_1);
    int at = text.indexOf(good);
    String damaged = text.substring(0, at) + bad + text.substring(at + good.length());
    Files.writeString(file, damaged, ISO_8859_1);

    assertRefused(LOG, INCREMENT, problem);
    assertThat(file).content(ISO_8859_1).isEqualTo(damaged);
  }

  @Test
  void aDamagedLengthOfAValueFullOfCommandsIsNotTakenForACut() throws IOException {
    session(LOG, "SET a " + (REQUEST + "x\r\n").repeat(100), "SET b second");
    Path file = folder.resolve(INCREMENT);
    String damaged = Files.readString(file, ISO_8859_1).replace("$1700", "$9700");
    Files.writeString(file, damaged, ISO_8859_1);

    assertRefused(LOG, INCREMENT, "A length reaches over later commands");
    assertThat(file).content(ISO_8859_1).isEqualTo(damaged);
  }

  @Test
  void aLoggedCommandIsNotHeldToTheLimitsOfALaterStart() {
    session(LOG, "SETRANGE a 2000000 x", "APPEND a y", "SETBIT b 16000000 1");
    assertThat(session(LOG + " --proto-max-bulk-len 1mb", "STRLEN a", "STRLEN b"))
        .containsExactly(2_000_002L, 2_000_001L);
  }

  @Test
  void aCutIsRefusedInAnEarlierFileOrByTheSetting() throws IOException {
    session(LOG, "SET a 1");
    Path file = folder.resolve(INCREMENT);
    byte[] cut = Arrays.copyOf(Files.readAllBytes(file), 30);
    Files.write(file, cut);
    assertRefused(LOG + " --aof-load-truncated no", INCREMENT, "cut off at offset 23");

    Path manifest = folder.resolve(MANIFEST);
    Files.writeString(manifest, Files.readString(manifest) + "file later seq 2 type i\n");
    Files.createFile(manifest.resolveSibling("later"));
    assertRefused(LOG, INCREMENT, "Other files follow");
    assertThat(file).hasBinaryContent(cut);
  }

  @Test
  void aDamagedDumpStopsTheStart() throws IOException {
    session("", "SET key value", "SAVE");
    Path dump = folder.resolve("dump.rdb");
    String damaged = Files.readString(dump, ISO_8859_1).replace("value", "vague");
    Files.writeString(dump, damaged, ISO_8859_1);

    // A save point, so that stopping would overwrite the file if it were allowed to.
    assertRefused("--save 1 1", "dump.rdb", "Wrong checksum at offset " + (damaged.length() - 8));
    assertThat(dump).content(ISO_8859_1).isEqualTo(damaged);
  }

  @Test
  void aBadOrMissingManifestStopsTheStart() throws IOException {
    session(LOG, "SET a 1");
    Path manifest = folder.resolve(MANIFEST);
    String good = Files.readString(manifest);

    Files.writeString(manifest, good + "file ../outside seq 2 type i\n");
    assertRefused(LOG, MANIFEST, "Invalid line at offset " + good.length());
    Files.writeString(manifest, good + "file gone seq 2 type i\n");
    assertRefused(LOG, "gone", "missing");
    Files.delete(manifest);
    assertRefused(LOG, MANIFEST, "missing");

    Files.writeString(manifest, "# edited on Windows\r\n" + good.replace("\n", "\r\n"));
    assertThat(session(LOG, "GET a")).containsExactly("1");
  }

  @Test
  void aManifestThatHasLostALineOrABaseThatIsEmptyStopsTheStart() throws IOException {
    session(LOG, "SET a 1");
    Path manifest = folder.resolve(MANIFEST);
    List<String> lines = Files.readAllLines(manifest);
    for (String line : lines) {
      Files.write(manifest, List.of(line));
      assertRefused(LOG, MANIFEST, "It does not list");
    }
    Files.write(manifest, lines);
    assertThat(session(LOG, "GET a")).containsExactly("1");
    Files.write(folder.resolve(BASE), new byte[0]);
    assertRefused(LOG, BASE, "ends too early at offset 0");
  }

  @Test
  void aRewriteThatNeverReachedTheManifestIsPassedOver() throws IOException {
    session(LOG, "INCR a");
    for (String part : List.of(BASE, INCREMENT)) {
      Files.copy(folder.resolve(part), folder.resolve(part.replace(".1.", ".2.")));
    }
    session(LOG, "BGREWRITEAOF", "INCR a", "SAVE");
    assertThat(session(LOG, "GET a")).containsExactly("2");
  }

  @Test
  void expiryIsLoggedEvenWhereAScriptLogsNothing() throws InterruptedException {
    try (EmbeddedServer server = Data.serve(folder, LOG);
        TestClient client = new TestClient(server.port())) {
      client.run("DEBUG SET-ACTIVE-EXPIRE 0");
      client.run("SET a 5 PX 1");
      Thread.sleep(5);
      client.run("EVAL redis.set_repl(redis.REPL_NONE)redis.call('get','a') 0");
      assertThat(client.run("INCR a")).isEqualTo(1L);
    }
    assertThat(session(LOG, "GET a")).containsExactly("1");
  }

  @Test
  void theLogWinsOverTheDumpButStartsFromIt() {
    session("", "SET from dump", "SAVE");
    assertThat(session(LOG, "GET from", "SET from log")).containsExactly("dump", "OK");
    assertThat(session(LOG, "GET from")).containsExactly("log");
    assertThat(session("", "GET from")).containsExactly("dump");
  }

  @Test
  void replayingALogThatIsNotThereKeepsTheData() {
    assertThat(session("", "SET a 1", "DEBUG LOADAOF", "GET a"))
        .containsExactly("OK", "-ERR There is no append-only file to load", "1");
  }

  @Test
  void theSingleFileOfRedis6IsTakenOver() throws IOException {
    Files.writeString(folder.resolve("appendonly.aof"), "*2\r\n$4\r\nINCR\r\n$1\r\na\r\n");
    assertThat(session(LOG, "INCR a")).containsExactly(2L);
    assertThat(session(LOG, "INCR a")).containsExactly(3L);
  }

  @Test
  void expiryIsAbsoluteAndWaitsForTheEndOfTheLog() throws InterruptedException {
    session(
        LOG, "MULTI", "SET gone 1 PX 50", "SET kept 1 PX 50", "INCR kept", "PERSIST kept", "EXEC");
    Thread.sleep(60);
    assertThat(session(LOG, "MGET gone kept")).containsExactly(Arrays.asList(null, "2"));
  }

  @Test
  void aScriptChoosesWhatIsLogged() {
    String script =
        "redis.call('set','a',1)redis.set_repl(redis.REPL_REPLICA)redis.call('select',7)"
            + "redis.call('set','b',1)redis.set_repl(redis.REPL_AOF)redis.call('set','c',1)";
    session(LOG, "EVAL " + script + " 0", "SET d 1");
    assertThat(session(LOG, "EXISTS a d", "SELECT 7", "KEYS *"))
        .containsExactly(2L, "OK", List.of("c"));
  }

  private void assertRefused(String options, String file, String problem) {
    assertThatThrownBy(() -> Data.serve(folder, options)).hasMessageContainingAll(file, problem);
  }

  /** Starts a server, runs the commands, stops it, and returns the replies. */
  private List<Object> session(String options, String... commands) {
    try (EmbeddedServer server = Data.serve(folder, options);
        TestClient client = new TestClient(server.port())) {
      return Arrays.stream(commands).map(client::run).toList();
    }
  }
}

package io.redquake.server.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.WithServer;
import io.redquake.server.base.Slice;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionsTest extends WithServer {
  @Test
  void aQueueingErrorAbortsAndARunTimeErrorDoesNot() {
    run("MULTI", "SET a 1");
    client.run("SET a");
    assertThat(client.run("EXEC").toString()).startsWith("-EXECABORT");
    assertThat(run("MULTI", "EXISTS a", "SET a x", "INCR a", "GET a", "EXEC"))
        .isEqualTo(List.of(0L, "OK", "-ERR value is not an integer or out of range", "x"));
  }

  @ParameterizedTest
  @CsvSource({
    "RPOP k, true",
    "DEL k, true",
    "EXPIRE k 100, true",
    "RENAME k j, true",
    "MOVE k 1, true",
    "FLUSHDB, true",
    "FLUSHALL, true",
    "SWAPDB 0 1, true",
    "CONFIG SET maxmemory-policy allkeys-random maxmemory 1, true",
    "LLEN k, false",
    "LREM k 0 absent, false",
    "SET j 1, false",
    "SWAPDB 1 2, false"
  })
  void watchSeesEveryChangeAndNothingElse(String command, boolean aborts) {
    run("RPUSH k last", "WATCH k");
    other.run(command);
    other.run("CONFIG SET maxmemory 0");
    assertThat(run("MULTI", "PING", "EXEC")).isEqualTo(aborts ? null : List.of("PONG"));
  }

  @Test
  void watchSeesExpiryOnlyOfAKeyThatWasAlive() {
    run("DEBUG SET-ACTIVE-EXPIRE 0", "SET dead 1 PX 1", "DEBUG SLEEP 0.01");
    assertThat(run("WATCH dead", "DEL dead", "MULTI", "EXEC")).isEqualTo(List.of());
    run("SET alive 1 PX 100000", "WATCH alive");
    server.inspect(parts -> {
      parts.keyspace().setTime(Long.MAX_VALUE);
      return parts.keyspace().database(0).peek(Slice.of("alive"));
    });
    assertThat(run("MULTI", "EXEC")).isNull();
  }

  @Test
  void timeStandsStillInATransaction() {
    assertThat(run("MULTI", "SET k v PX 5", "DEBUG SLEEP 0.02", "GET k", "EXEC"))
        .isEqualTo(List.of("OK", "OK", "v"));
    assertThat(run("GET k")).isNull();
  }

  @Test
  void changesAreLoggedInWholeUnitsWithAbsoluteTimes() {
    List<String> units = new CopyOnWriteArrayList<>();
    server.inspect(parts -> {
      parts
          .propagation()
          .addSink((resp, offset, length) ->
              units.add(
                  Slice.of(resp, offset, length)
                      .toString()
                      .replaceAll("[*$]\\d+\r\n", "")
                      .replaceAll("\\d{13}", "T")
                      .replace("\r\n", " ")
                      .strip()));
      return null;
    });
    run("SET a 1 EX 100", "GET a", "SETNX a 2", "EXPIRE a 200", "INCRBYFLOAT a 0.5", "EXPIRE a -1");
    run("MULTI", "SET b 1", "GET b", "SELECT 2", "PSETEX c 1 v", "EXEC");
    eventually(() -> run("DBSIZE").equals(0L));
    assertThat(units)
        .containsExactly(
            "SELECT 0 SET a 1 PXAT T",
            "PEXPIREAT a T",
            "SET a 1.5 KEEPTTL",
            "DEL a",
            "MULTI SET b 1 SELECT 2 SET c v PXAT T EXEC",
            "DEL c");
  }

  @Test
  void aMessageToItselfFollowsTheReplyToExec() {
    run("HELLO 3", "SUBSCRIBE news");
    assertThat(run("MULTI", "PUBLISH news hello", "PING", "EXEC")).isEqualTo(List.of(1L, "PONG"));
    assertThat(client.read()).isEqualTo(List.of("message", "news", "hello"));
  }
}

package io.redquake.server.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.WithServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsTest extends WithServer {
  @Test
  void aSlowCommandIsLoggedWithItsOwnTimeAlsoInAPipeline() {
    run("CONFIG SET latency-monitor-threshold 200 slowlog-log-slower-than 290000");
    client.sendRaw(
        new RespWriter()
            .command("GET", "a")
            .command("GET", "b")
            .command("DEBUG", "SLEEP", "0.3")
            .command("GET", "c")
            .toByteArray());
    IntStream.range(0, 4).forEach(_ -> client.read());
    List<?> entries = (List<?>) run("SLOWLOG GET");
    assertThat(entries)
        .extracting(entry -> (Object) ((List<?>) entry).get(3))
        .contains(List.of("DEBUG", "SLEEP", "0.3"));
    assertThat(client.info("cmdstat_get")).startsWith("calls=3,");
    assertThat(client.info("cmdstat_debug")).matches("calls=1,usec=\\d{6,},.*");
    assertThat(run("LATENCY LATEST").toString()).contains("[command, ");
  }

  @Test
  void passwordsStayOutOfTheSlowLogAndMonitor() {
    other.run("MONITOR");
    run(
        "CONFIG SET slowlog-log-slower-than 0",
        "CONFIG SET requirepass sesame",
        "AUTH sesame",
        "HELLO 2 AUTH default sesame",
        "SET k \n");
    assertThat(run("SLOWLOG GET -1").toString()).contains("(redacted)").doesNotContain("sesame");
    assertThat(other.read().toString()).endsWith("\"AUTH\" \"(redacted)\"");
    assertThat(other.read().toString()).contains("HELLO").doesNotContain("sesame");
    assertThat(other.read().toString())
        .matches("\\d+\\.\\d{6} \\[0 127.0.0.1:\\d+] \"SET\" \"k\" \"\\\\n\"");
  }

  @Test
  void statisticsTellCallsFromFailuresAndRejections() {
    run("SET k text", "GET k", "GET missing");
    client.run("INCR k");
    client.run("INCR");
    assertThat(client.info("cmdstat_incr")).matches("calls=1,.*,rejected_calls=1,failed_calls=1");
    assertThat(client.info("errorstat_ERR")).isEqualTo("count=2");
    assertThat(List.of(client.info("keyspace_hits"), client.info("keyspace_misses")))
        .containsExactly("1", "1");
    run("CONFIG RESETSTAT");
    assertThat(client.info("cmdstat_incr")).isNull();
  }

  @Test
  void aPauseOfWritesLetsReadsThroughAndKeepsTheOrder() {
    run("CLIENT PAUSE 600000 WRITE");
    other.sendRaw(
        new RespWriter()
            .command("PING")
            .command("SET", "k", "v")
            .command("GET", "k")
            .toByteArray());
    assertThat(other.read()).isEqualTo("PONG");
    assertThat(run("GET k")).isNull();
    assertThat(client.info("blocked_clients")).isEqualTo("1");
    run("CLIENT UNPAUSE");
    assertThat(List.of(other.read(), other.read())).containsExactly("OK", "v");
  }

  @Test
  void repliesCanBeSkippedAndTurnedOff() {
    client.sendRaw(
        "CLIENT REPLY SKIP\r\nINCR n\r\nINCR n\r\nCLIENT REPLY OFF\r\nINCR n\r\nNOSUCH\r\nCLIENT REPLY ON\r\nGET n\r\n");
    assertThat(List.of(client.read(), client.read(), client.read())).containsExactly(2L, "OK", "3");
  }

  @Test
  void clientsAreListedAndKilled() {
    other.run("CLIENT SETNAME victim");
    Object id = other.run("CLIENT ID");
    assertThat(run("CLIENT LIST ID " + id).toString()).contains("name=victim", "cmd=client|id");
    assertThat(run("CLIENT KILL TYPE normal")).isEqualTo(1L);
    assertClosed(other);
  }

  @Test
  void dangerousThingsNeedPermission() {
    restart("--enable-debug-command", "no");
    assertThat(client.run("DEBUG SLEEP 0").toString()).startsWith("-ERR DEBUG command not allowed");
    assertThat(client.run("CONFIG SET dir /").toString()).endsWith("can't set protected config");
    assertThat(client.run("CONFIG SET enable-debug-command yes").toString())
        .endsWith("can't set immutable config");
  }

  @Test
  void configSetChangesAllOrNothing() {
    assertThat(client.run("CONFIG SET maxmemory 1gb hz fast").toString())
        .contains("'hz'", "couldn't be parsed");
    assertThat(run("CONFIG GET maxmemory")).isEqualTo(List.of("maxmemory", "0"));
  }

  @Test
  void aVeryLongListOfSavePointsIsTaken() {
    assertThat(client.call("CONFIG", "SET", "save", "3600 1 ".repeat(300_000))).isEqualTo("OK");
    run("CONFIG SET save ");
  }

  @Test
  void aScriptLogsItsTextAsItIs(@TempDir Path folder) throws IOException {
    restart("--logfile", folder.resolve("log").toString());
    client.call("EVAL", "redis.log(redis.LOG_WARNING, ARGV[1])", 0, "grüße".getBytes(UTF_8));
    assertThat(Files.readString(folder.resolve("log"))).contains("# grüße");
  }

  @Test
  void keysThatNobodyReadsExpireWithAnEvent() {
    other.run("SUBSCRIBE __keyevent@0__:expired");
    run("CONFIG SET notify-keyspace-events Ex", "SET stays v EX 1000");
    run("EVAL for\ti=1,20000\tdo\tredis.call('set',i,'v','px',1)\tend 0");
    eventually(() -> ((Long) run("DBSIZE")) == 1);
    assertThat(client.info("expired_keys")).isEqualTo("20000");
    assertThat(other.read().toString()).startsWith("[message, __keyevent@0__:expired, ");
  }

  @Test
  void closingEndsAScriptThatWouldRunForEver() {
    run("CONFIG SET busy-reply-threshold 1");
    other.send("EVAL", "while true do end", 0);
    eventually(() -> client.run("PING").toString().startsWith("-BUSY"));
    server.close();
    assertClosed(client);
  }
}

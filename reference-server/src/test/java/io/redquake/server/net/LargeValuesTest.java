package io.redquake.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.TestClient;
import io.redquake.server.WithServer;
import io.redquake.server.base.Slice;
import io.redquake.server.store.EventClass;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A large SET keeps the array that it came in, and the old value's array takes another request. */
class LargeValuesTest extends WithServer {
  private static final int BYTES = 200_000;

  private final Random random = new Random(7);

  @Test
  void aValueStaysWhereItArrived() {
    byte[] value = value(BYTES);
    client.call("SET", "direct", value);
    client.call("EVAL", "redis.call('SET', KEYS[1], ARGV[1])", 1, "copied", value);
    assertThat(offsetOf("copied")).isLessThan(32);
    assertThat(offsetOf("direct")).isGreaterThan(256);
  }

  @Test
  void aKeptArrayShowsNothingOfTheRequestOrOfEarlierValues() {
    for (int i = 0; i < 3; i++) {
      client.call("SET", "k", value(BYTES + 500));
    }
    byte[] value = value(BYTES);
    client.call("SET", "k", value, "EX", 1_000);
    run("SETRANGE k " + (BYTES + 300) + " x");
    assertThat(run("GETRANGE k " + BYTES + " -1")).isEqualTo("\0".repeat(300) + "x");
    run("SETRANGE k " + 2 * BYTES + " y");
    assertThat(text(value).equals(run("GETRANGE k 0 " + (BYTES - 1)))).isTrue();
    assertThat((Long) run("TTL k")).isBetween(900L, 1_000L);
  }

  @Test
  void aValueThatComesInPiecesIsAnsweredWhenItsLastByteHas() {
    byte[] value = value(3_000_000);
    byte[] request = new RespWriter().command("SET", "k", value).toByteArray();
    int from = 0;
    for (int to : new int[] {100, 300_000, 2_500_000, request.length - 1, request.length}) {
      other.sendRaw(Arrays.copyOfRange(request, from, to));
      from = to;
      run("PING");
    }
    assertThat(other.read()).isEqualTo("OK");
    assertThat(text(value).equals(other.run("GET k"))).isTrue();
  }

  @Test
  void aClientThatLeavesInTheMiddleOfAValueIsNoticed() {
    other.sendRaw("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$900000\r\n" + "x".repeat(BYTES));
    run("PING");
    other.close();
    eventually(() -> client.info("connected_clients").equals("1"));
    assertThat(run("EXISTS k")).isEqualTo(0L);
  }

  @Test
  void aKeptArrayIsNotReusedWhenTheHeapRunsOutAfterTheStore() {
    server.inspect(parts -> {
      parts
          .keyspace()
          .setEventListener(
              EventClass.NEW_KEY.bit(),
              (_, _, _) -> {
                throw new OutOfMemoryError("A subscriber's buffer cannot grow");
              });
      return true;
    });
    byte[] value = value(BYTES);
    assertThat(client.call("SET", "k", value).toString()).startsWith("-OOM");
    client.call("ECHO", value(BYTES));
    assertThat(text(value).equals(run("GET k"))).isTrue();
    restart();
  }

  @Test
  void mixedPipelinesOfTwoClientsMatchAModelAndSoDoesTheLog(@TempDir Path folder) {
    String[] options = {"--appendonly", "yes", "--dir", folder.toString()};
    restart(options);
    Map<String, String> model = new HashMap<>();
    for (int round = 0; round < 60; round++) {
      RespWriter pipeline = new RespWriter();
      List<Object> expected = new ArrayList<>();
      for (int i = random.nextInt(3); i >= 0; i--) {
        expected.add(addChange(pipeline, model));
      }
      TestClient sender = random.nextBoolean() ? client : other;
      sender.sendRaw(pipeline.toByteArray());
      expected.forEach(reply -> assertThat(sender.read()).isEqualTo(reply));
      assertHolds(model);
    }
    restart(options);
    assertHolds(model);
    restart();
  }

  private Object addChange(RespWriter pipeline, Map<String, String> model) {
    String key = "k".repeat(List.of(1, 2, 230, 400).get(random.nextInt(4)));
    byte[] value = value(BYTES + random.nextInt(3_000));
    switch (random.nextInt(7)) {
      case 0 -> pipeline.command("SETEX", key, 1_000, value);
      case 1 -> pipeline.command("SET", key, value, "KEEPTTL");
      case 2 -> pipeline.command("MSET", key, value(BYTES), key, value);
      case 3 -> {
        pipeline.command("MSET", key, value, key, "short");
        model.put(key, "short");
        return "OK";
      }
      case 4 -> {
        pipeline.command("APPEND", key, "tail");
        return (long) model.merge(key, "tail", String::concat).length();
      }
      default -> pipeline.command("SET", key, value);
    }
    model.put(key, text(value));
    return "OK";
  }

  private void assertHolds(Map<String, String> model) {
    model.forEach((key, value) -> assertThat(value.equals(client.call("GET", key))).isTrue());
  }

  private int offsetOf(String key) {
    return server.inspect(
        parts -> parts.keyspace().database(0).peek(Slice.of(key)).string().offset());
  }

  private byte[] value(int bytes) {
    byte[] value = new byte[bytes];
    random.nextBytes(value);
    return value;
  }

  private static String text(byte[] value) {
    return Slice.of(value).toString();
  }
}

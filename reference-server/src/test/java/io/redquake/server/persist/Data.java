package io.redquake.server.persist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fills a server with every type and encoding, and reads any server back for comparison. */
public final class Data {
  public static final String LIBRARY =
      "#!lua name=kept\nredis.register_function('answer', function() return 42 end)";

  private static final long FAR_FUTURE_MILLIS = 4_102_444_800_000L;
  private static final List<Integer> DATABASES = List.of(0, 7);

  private Data() {}

  /** A server that keeps its files in {@code folder}; the options are separated by blanks. */
  static EmbeddedServer serve(Path folder, String options) {
    Stream<String> words = options.isEmpty() ? Stream.of() : Stream.of(options.split(" ", -1));
    return EmbeddedServer.start(
        Stream.concat(Stream.of("--dir", folder.toString(), "--loglevel", "nothing"), words)
            .toArray(String[]::new));
  }

  public static void fill(TestClient client) {
    Random random = new Random(1);
    byte[] noise = new byte[70_000];
    random.nextBytes(noise);
    // One of each width in which strings and listpacks store numbers and lengths.
    List<Object> shapes =
        new ArrayList<>(List.of("", "0", "-1", "127", "-4096", "32767", "-8388608", "2147483647"));
    shapes.addAll(
        List.of(Long.MIN_VALUE, "007", "1.5", "a\0\r\n", "x".repeat(64), "y".repeat(5000)));
    shapes.addAll(List.of("z".repeat(16_378), "ab".repeat(50_000), noise));
    // The log notes the length of this one in an annotation.
    shapes.add("\r\n*1\r\n$4\r\nPING\r\n");
    for (int i = 0; i < shapes.size(); i++) {
      client.call("SET", "string:" + i, shapes.get(i));
    }
    add(client, "RPUSH", "list:shapes", shapes.size(), i -> List.of(shapes.get(i)));
    for (int size : new int[] {1, 12, 3_000}) {
      add(client, "RPUSH", "list:" + size, size, i -> List.of("element " + i));
      add(client, "SADD", "set:" + size, size, i -> List.of(i < 12 ? shapes.get(i) : "m" + i));
      add(client, "HSET", "hash:" + size, size, i -> List.of("f" + i, shapes.get(i % 12)));
      add(client, "ZADD", "zset:" + size, size, i -> List.of(i * 0.25 - 1, "m" + i));
    }
    for (long scale : new long[] {1, 100_000, 1L << 40}) {
      add(client, "SADD", "intset:" + scale, 9, i -> List.of((i - 4) * scale));
    }
    client.run("ZADD zset:edges -inf low +inf high 0.1 tenth 1e300 huge");
    client.call("PEXPIREAT", "hash:12", FAR_FUTURE_MILLIS);
    client.run("SELECT 7");
    client.call("SET", new byte[] {0, -1, ' '}, "binary name", "PXAT", FAR_FUTURE_MILLIS);
    client.run("SELECT 0");
    assertThat(client.call("FUNCTION", "LOAD", "REPLACE", LIBRARY)).isEqualTo("kept");
  }

  private static void add(
      TestClient client, String command, String key, int size, IntFunction<List<Object>> element) {
    List<Object> words = new ArrayList<>(List.of(command, key));
    IntStream.range(0, size).forEach(i -> words.addAll(element.apply(i)));
    assertThat(client.call(words.toArray())).isInstanceOf(Long.class);
  }

  /** Every key with its expiry and content, and the function libraries. */
  public static Map<String, Object> read(int port) {
    Map<String, Object> all = new TreeMap<>();
    try (TestClient client = new TestClient(port)) {
      for (int database : DATABASES) {
        client.call("SELECT", database);
        for (Object name : (List<?>) client.run("KEYS *")) {
          byte[] key = bytes(name);
          all.put(
              database + "/" + name, List.of(client.call("PEXPIRETIME", key), value(client, key)));
        }
      }
      all.put("functions", client.run("FUNCTION LIST WITHCODE"));
    }
    return all;
  }

  static byte[] bytes(Object reply) {
    return ((String) reply).getBytes(ISO_8859_1);
  }

  private static Object value(TestClient client, byte[] key) {
    return switch ((String) client.call("TYPE", key)) {
      case "list" -> client.call("LRANGE", key, 0, -1);
      case "set" -> unordered(client.call("SMEMBERS", key), 1);
      case "hash" -> unordered(client.call("HGETALL", key), 2);
      case "zset" -> withNumericScores((List<?>) client.call("ZRANGE", key, 0, -1, "WITHSCORES"));
      default -> client.call("GET", key);
    };
  }

  private static Object unordered(Object reply, int wordsEach) {
    List<?> words = (List<?>) reply;
    return IntStream.range(0, words.size() / wordsEach)
        .mapToObj(i -> words.subList(i * wordsEach, (i + 1) * wordsEach))
        .sorted(Comparator.comparing(Object::toString))
        .toList();
  }

  /** Redis 7.0 prints scores with more digits. */
  private static Object withNumericScores(List<?> words) {
    return IntStream.range(0, words.size())
        .<Object>mapToObj(i ->
            i % 2 == 0
                ? words.get(i)
                : Double.valueOf(((String) words.get(i)).replace("inf", "Infinity")))
        .toList();
  }

  /** Waits until a field of INFO has a value. */
  public static void await(TestClient client, String field, Object value) {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (!value.toString().equals(client.info(field)) && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(client.info(field)).as(field).isEqualTo(value.toString());
  }
}

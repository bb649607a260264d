package io.redquake.server.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.EmbeddedServer;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same scripts get the same bytes from this server and from Redis 7.2. */
class ScriptsAgainstRedisTest {
  private static RealServer redis;
  private static EmbeddedServer reference;

  @BeforeAll
  static void start(@TempDir Path folder) {
    redis = RealServer.start(Programs.redis72("redis-server"), folder);
    reference = EmbeddedServer.start();
  }

  @AfterAll
  static void stop() {
    if (redis != null) {
      redis.close();
      reference.close();
    }
  }

  static Stream<String> scripts() throws IOException {
    try (InputStream list = ScriptsAgainstRedisTest.class.getResourceAsStream("scripts.txt")) {
      return new String(list.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"));
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void asScriptAndAsFunctionInBothProtocols(String script) throws IOException {
    String library =
        "#!lua name=library\nredis.register_function('f', function(KEYS, ARGV)\n%s\nend)"
            .formatted(script);
    for (int protocol : List.of(2, 3)) {
      RespWriter requests = new RespWriter().command("HELLO", protocol).command("ECHO", "start");
      prepare(requests).command("EVAL", script, 2, "text", "fields", 1, "two");
      prepare(requests).command("FUNCTION", "LOAD", "REPLACE", library);
      requests.command("FCALL", "f", 2, "text", "fields", 1, "two").command("QUIT");

      assertThat(replies(reference.port(), requests))
          .as(script)
          .isEqualTo(replies(redis.port(), requests));
    }
  }

  private static RespWriter prepare(RespWriter requests) {
    return requests
        .command("FLUSHALL")
        .command("SET", "text", "hello")
        .command("HSET", "fields", "f", "v");
  }

  private static String replies(int port, RespWriter requests) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(requests.toByteArray());
      String all = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
      return all.substring(all.indexOf("start"));
    }
  }
}

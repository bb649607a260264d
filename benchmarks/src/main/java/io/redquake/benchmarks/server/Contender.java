package io.redquake.benchmarks.server;

import io.redquake.benchmarks.Child;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.server.ServerMain;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One of the compared servers, with its defaults but no save points, alone on a core. */
final class Contender implements AutoCloseable {
  enum Kind {
    REFERENCE("Reference"),
    REDIS_8("Redis 8"),
    VALKEY_9("Valkey 9"),
    REDIS_7("Redis 7.2");

    final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  /** The reference server and the peers whose speed counts. */
  static final List<Kind> FIELD = List.of(Kind.REFERENCE, Kind.REDIS_8, Kind.VALKEY_9);

  final int port = RealServer.freePort();
  final Session session;

  /** From launch to the first reply. */
  final double startSeconds;

  private final Child process;

  Contender(Kind kind, List<String> jvmFlags) throws InterruptedException {
    List<Object> command = new ArrayList<>(program(kind, jvmFlags));
    command.addAll(List.of("--port", port, "--bind", "127.0.0.1", "--save", ""));
    command.addAll(List.of("--dir", System.getProperty("java.io.tmpdir")));
    command.addAll(List.of("--dbfilename", "redquake-benchmark-" + port + ".rdb"));
    long startNanos = System.nanoTime();
    process = new Child(Child.SERVER_CORE, command);
    while (!listens()) {
      process.requireAlive();
      Thread.sleep(5);
    }
    session = SocketSession.open(Endpoint.loopback(port), Duration.ofMinutes(1));
    session.call("PING");
    startSeconds = (System.nanoTime() - startNanos) / 1e9;
  }

  private static List<Object> program(Kind kind, List<String> jvmFlags) {
    return switch (kind) {
      case REDIS_7 -> List.of(Programs.redis72("redis-server"));
      case REDIS_8 -> List.of(Programs.redis8("redis-server"));
      case VALKEY_9 -> List.of(Programs.valkey9("valkey-server"));
      case REFERENCE -> {
        List<Object> words = new ArrayList<>();
        words.add(Path.of(System.getProperty("java.home"), "bin", "java"));
        words.add(
            "@"
                + Programs.projectRoot()
                    .resolve("reference-server/src/main/resources/io/redquake/server/jvm.options"));
        words.addAll(jvmFlags);
        words.addAll(
            List.of("-cp", System.getProperty("java.class.path"), ServerMain.class.getName()));
        yield words;
      }
    };
  }

  private boolean listens() {
    try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Of all its threads: the JVM's compiler and collector too. */
  double cpuSeconds() {
    return Child.cpuSeconds(process.pid());
  }

  double compilerSeconds() {
    return Child.cpuSeconds(process.pid(), Contender::isCompiler);
  }

  private static boolean isCompiler(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).contains("Compiler");
    } catch (IOException endedMeanwhile) {
      return false;
    }
  }

  long calls(String command) {
    String line = Info.of(session, "commandstats").text("cmdstat_" + command);
    return line.isEmpty()
        ? 0
        : Long.parseLong(line.substring("calls=".length(), line.indexOf(',')));
  }

  long info(String section, String field) {
    return Info.of(session, section).number(field);
  }

  @Override
  public void close() {
    session.close();
    process.close();
  }
}

package io.redquake.server.persist;

import io.redquake.server.ServerMain;
import io.redquake.server.TestClient;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The reference server in a JVM of its own, so that it can be killed. */
final class ServerProcess implements AutoCloseable {
  private final Process process;
  private final int port = RealServer.freePort();

  ServerProcess(Path folder, String... options) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:+UseSerialGC"));
    command.addAll(List.of("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-Xmx128m"));
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(ServerMain.class.getName(), "--port", "" + port));
    command.addAll(List.of("--dir", folder.toString()));
    command.addAll(List.of(options));
    Path log = folder.resolve("server.log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    while (!answers()) {
      if (!process.isAlive()) {
        throw new AssertionError("The server did not start:\n" + Files.readString(log));
      }
      LockSupport.parkNanos(20_000_000);
    }
  }

  private boolean answers() {
    try (TestClient client = connect()) {
      return "PONG".equals(client.run("PING"));
    } catch (UncheckedIOException notYet) {
      return false;
    }
  }

  TestClient connect() {
    return new TestClient(port);
  }

  long pid() {
    return process.pid();
  }

  /** SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}

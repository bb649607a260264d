package io.redquake.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A real {@code redis-server} or {@code valkey-server} on a free loopback port, for one test. */
public final class RealServer implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofSeconds(60);

  private final Process process;
  private final int port;

  private RealServer(Process process, int port) {
    this.process = process;
    this.port = port;
  }

  /** Starts the {@code redis-server} on {@code PATH}. */
  public static RealServer start(Path folder, String... options) {
    return start(Programs.onPath("redis-server"), folder, options);
  }

  /**
   * Starts {@code program} in {@code folder} without save points; options as on its command line.
   */
  public static RealServer start(Path program, Path folder, String... options) {
    int port = freePort();
    List<String> command = new ArrayList<>(List.of(program.toString(), "--port", "" + port));
    command.addAll(List.of("--bind", "127.0.0.1", "--save", "", "--enable-debug-command", "local"));
    command.addAll(List.of(options));
    Path log = folder.resolve("server-" + port + ".log");
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      long deadline = System.nanoTime() + START_LIMIT.toNanos();
      while (!answers(port)) {
        if (!process.isAlive() || System.nanoTime() - deadline > 0) {
          process.destroyForcibly();
          throw new IllegalStateException("The server did not start:\n" + Files.readString(log));
        }
        LockSupport.parkNanos(10_000_000);
      }
      return new RealServer(process, port);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A loopback port that nothing listens on just now. */
  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean answers(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(5_000);
      socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
      String reply = new String(socket.getInputStream().readNBytes(5), US_ASCII);
      return reply.length() == 5 && !reply.equals("-LOAD");
    } catch (IOException notYet) {
      return false;
    }
  }

  public int port() {
    return port;
  }

  public long pid() {
    return process.pid();
  }

  public String uri() {
    return "redis://127.0.0.1:" + port;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}

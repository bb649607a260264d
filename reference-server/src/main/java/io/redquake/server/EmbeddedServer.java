package io.redquake.server;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The reference server inside the caller's JVM, on a free loopback port, for tests:
 *
 * <pre>{@code
 * try (EmbeddedServer server = EmbeddedServer.start("--maxmemory", "64mb");
 *     Jedis client = new Jedis("127.0.0.1", server.port())) {
 *   client.set("greeting", "hello");
 * }
 * }</pre>
 */
public final class EmbeddedServer implements AutoCloseable {
  private final CommandThread thread;
  private final int port;

  private EmbeddedServer(CommandThread thread) {
    this.thread = thread;
    thread.awaitReady();
    port = thread.server().network().settings().port.get();
  }

  /**
   * Returns when the server takes commands. Options are those of the command line. Unless they say
   * otherwise there are no save points, DEBUG is allowed, and only warnings are logged.
   *
   * @throws io.redquake.server.config.ConfigException if an option is wrong or data cannot be
   *     loaded
   */
  public static EmbeddedServer start(String... options) {
    List<String> arguments = new ArrayList<>(List.of("--loglevel", "warning", "--save", ""));
    arguments.addAll(List.of("--enable-debug-command", "local"));

    arguments.addAll(List.of(options));
    return new EmbeddedServer(new CommandThread(arguments, !arguments.contains("--port")));
  }

  public int port() {
    return port;
  }

  public String uri() {
    return "redis://127.0.0.1:" + port;
  }

  /** Runs {@code task} on the command thread, between commands, and returns its result. */
  public <T> T inspect(Function<Server, T> task) {
    Server server = thread.server();
    return thread.await(
        CompletableFuture.supplyAsync(() -> task.apply(server), server.loop()::submit));
  }

  /** Stops the server as SIGTERM would, and waits for that. */
  @Override
  public void close() {
    thread.requestStop(true);
    thread.awaitEnd();
  }
}

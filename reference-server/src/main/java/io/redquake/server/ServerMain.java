package io.redquake.server;

import io.redquake.server.config.ConfigException;
import java.util.List;

/** The reference server as a program, with the arguments of {@code redis-server}. */
public final class ServerMain {
  private static final String USAGE =
      """
      Usage: redquake server [redis.conf] [--option value ...]

        redquake server --port 7000 --appendonly yes
        redquake server /etc/redis/redis.conf --loglevel verbose

      Options are those of redis.conf, and override the file.\
      """;

  private ServerMain() {}

  public static void main(String[] arguments) {
    String first = arguments.length == 0 ? "" : arguments[0];
    if (first.equals("-h") || first.equals("--help")) {
      System.out.println(USAGE);
    } else if (first.equals("-v") || first.equals("--version")) {
      System.out.println("Redquake reference server v=" + Server.REDIS_VERSION);
    } else {
      serve(List.of(arguments));
    }
  }

  private static void serve(List<String> arguments) {
    CommandThread thread = new CommandThread(arguments, false);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stopOnSignal(thread)));
    Server server = thread.server();
    GarbageLimit.start(() -> server.keyspace().bytesUsed() + server.network().bufferBytes());
    exitAfter(thread);
  }

  private static void stopOnSignal(CommandThread thread) {
    thread.server().log().warning("Received a signal to stop");
    thread.requestStop(false);
    exitAfter(thread);
  }

  /** Halts, since after a signal the JVM's own exit status would not be Redis's 0. */
  private static void exitAfter(CommandThread thread) {
    int status = 1;
    try {
      thread.awaitEnd();
      status = 0;
    } catch (ConfigException e) {
      System.err.println(e.getMessage());
    } catch (RuntimeException e) {
      thread.server().log().failure("The server failed", e);
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }
}

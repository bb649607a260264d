package io.redquake.harness.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.client.Endpoint;
import io.redquake.protocol.resp.RespWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPool;

/** A link is an application thread that borrows a connection for each pipeline of commands. */
final class JedisTransport extends ClientTransport {
  private static final Set<String> STATUSES = Set.of("OK", "QUEUED", "PONG");
  private static final int LONGEST_STATUS = 6;

  private final ConnectionPool pool;

  JedisTransport(ConnectionPool pool) {
    this.pool = pool;
  }

  @Override
  public Link connect(Endpoint endpoint, Listener listener) {
    Caller caller = new Caller(listener);
    caller.thread.start();
    caller.reportConnected();
    return caller;
  }

  @Override
  void shutDown() {
    pool.close();
  }

  /** Jedis gives bytes for a status and for a value alike, so the command must tell them apart. */
  private static void encode(@Nullable Object reply, String command, int depth, RespWriter out) {
    switch (reply) {
      case null -> Replies.nothing(out);
      case byte[] bytes -> {
        String text = bytes.length <= LONGEST_STATUS ? new String(bytes, US_ASCII) : "";
        boolean mayBeStatus =
            depth == 0
                ? text.equals("QUEUED") || !command.contains("GET")
                : depth == 1 && command.equals("EXEC");
        if (mayBeStatus && STATUSES.contains(text)) {
          Replies.line(out, '+', text);
        } else {
          out.bulk(bytes);
        }
      }
      case Long number -> out.integer(number);
      case Double number -> Replies.real(out, number);
      case Boolean truth -> Replies.truth(out, truth);
      case Exception error -> Replies.line(out, '-', String.valueOf(error.getMessage()));
      case Map.Entry<?, ?> entry -> {
        encode(entry.getKey(), command, depth, out);
        encode(entry.getValue(), command, depth, out);
      }
      case List<?> items -> {
        boolean isMap = !items.isEmpty() && items.getFirst() instanceof Map.Entry;
        out.header(isMap ? '%' : '*', items.size());
        items.forEach(item -> encode(item, command, depth + 1, out));
      }
      default -> Replies.line(out, '(', reply.toString());
    }
  }

  private final class Caller extends ClientLink {
    private final BlockingQueue<List<byte[][]>> waiting = new LinkedBlockingQueue<>();
    private final Thread thread =
        Thread.ofPlatform().daemon().name("redquake-jedis").unstarted(this::run);
    private final RespWriter encoded = new RespWriter();
    private final Object borrowing = new Object();
    private @Nullable Connection borrowed;
    private boolean inTransaction;

    Caller(Listener listener) {
      super(listener);
    }

    @Override
    void execute(List<byte[][]> commands) {
      waiting.add(commands);
    }

    @Override
    void release() {
      thread.interrupt();
      synchronized (borrowing) {
        try {
          if (borrowed != null) {
            borrowed.forceDisconnect();
          }
        } catch (IOException alreadyClosed) {
          // Which is what was wanted.
        }
      }
    }

    private void run() {
      try {
        while (!isClosed()) {
          List<byte[][]> commands = new ArrayList<>(waiting.take());
          for (List<byte[][]> more = waiting.poll(); more != null; more = waiting.poll()) {
            commands.addAll(more);
          }
          call(commands);
        }
      } catch (InterruptedException | RuntimeException e) {
        reportFailure(e);
      } finally {
        if (borrowed != null) {
          borrowed.setBroken();
          giveBack(borrowed);
        }
      }
    }

    private void call(List<byte[][]> commands) {
      Connection connection = borrowed == null ? pool.getResource() : borrowed;
      synchronized (borrowing) {
        borrowed = connection;
      }
      List<String> names = new ArrayList<>();
      for (byte[][] words : commands) {
        String name = new String(words[0], US_ASCII).toUpperCase(Locale.ROOT);
        names.add(name);
        inTransaction =
            switch (name) {
              case "WATCH", "MULTI" -> true;
              case "EXEC", "DISCARD", "UNWATCH" -> false;
              default -> inTransaction;
            };
        connection.sendCommand(() -> words[0], Arrays.copyOfRange(words, 1, words.length));
      }
      List<Object> replies = connection.getMany(commands.size());
      // A transaction keeps its connection from WATCH to EXEC.
      if (!inTransaction) {
        giveBack(connection);
      }
      for (int i = 0; i < replies.size(); i++) {
        encode(replies.get(i), names.get(i), 0, encoded);
      }
      reportReplies(encoded);
      encoded.clearAndShrink(1 << 20);
    }

    private void giveBack(Connection connection) {
      synchronized (borrowing) {
        borrowed = null;
      }
      try {
        connection.close();
      } catch (RuntimeException e) {
        // The pool tries to replace a broken connection at once, and the server may be down.
        reportFailure(e);
      }
    }
  }
}

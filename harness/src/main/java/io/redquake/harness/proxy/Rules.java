package io.redquake.harness.proxy;

import io.redquake.reports.text.Show;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The things that the proxy can do to traffic. A share is a share of the open connections. */
public final class Rules {
  private Rules() {}

  /**
   * Adds {@code delay}, give or take {@code jitter}, once to a round trip.
   *
   * @param commands in upper case; empty for all traffic
   */
  public static Rule latency(
      Direction direction, double share, Duration delay, Duration jitter, Set<String> commands) {
    double part = direction == Direction.BOTH ? 0.5 : 1;
    double delayNanos = delay.toNanos() * part;
    double jitterNanos = jitter.toNanos() * part;
    return new Rule(direction, share, commands) {
      private double heldNanos;

      @Override
      long delayNanos(Chunk chunk) {
        return concerns(chunk.command) ? (long) (delayNanos + chunk.luck * jitterNanos) : 0;
      }

      @Override
      void onDue(Chunk chunk, long nowNanos) {
        if (concerns(chunk.command)) {
          hits++;
          heldNanos += (double) (nowNanos - chunk.arrivedNanos);
        }
      }

      @Override
      public String evidence() {
        return String.format(
            Locale.ROOT,
            "held %,d messages for %.2f ms on average%s",
            hits,
            heldNanos / 1e6 / (double) Math.max(1, hits),
            part < 1 ? " each way" : "");
      }
    };
  }

  /** Lets {@code bytesPerSecond} through in total, over all the chosen connections. */
  public static Rule bandwidth(Direction direction, double share, long bytesPerSecond) {
    return new Rule(direction, share, Set.of()) {
      // Makes up for late timers, which would otherwise lower the rate.
      private static final long CREDIT_NANOS = 5_000_000;

      private long freeNanos = System.nanoTime() - CREDIT_NANOS;
      private long bytesPassed;

      @Override
      int sliceBytes() {
        return Math.clamp(bytesPerSecond / 500, 1, 64 * 1024);
      }

      @Override
      long reserve(Chunk chunk, int bytes, long nowNanos) {
        long busyNanos = Math.max(freeNanos - nowNanos, -CREDIT_NANOS);
        long waitNanos = busyNanos + bytes * 1_000_000_000L / bytesPerSecond;
        freeNanos = nowNanos + waitNanos;
        bytesPassed += bytes;
        hits += waitNanos > 0 ? bytes : 0;
        return waitNanos;
      }

      @Override
      public String evidence() {
        return "made " + Show.count(hits) + " of " + Show.count(bytesPassed) + " bytes wait";
      }
    };
  }

  /** Passes nothing on until it is removed. */
  public static Rule partition(Direction direction, double share) {
    return new Rule(direction, share, Set.of()) {
      @Override
      long delayNanos(Chunk chunk) {
        return UNTIL_HEALED;
      }

      @Override
      void onDue(Chunk chunk, long nowNanos) {
        hits += chunk.bytes.length;
      }

      @Override
      public String evidence() {
        return "held back " + Show.count(hits) + " bytes";
      }
    };
  }

  /**
   * Writes at most {@code size} bytes at once, with {@code gap} between the pieces of a message.
   */
  public static Rule fragment(Direction direction, double share, int size, Duration gap) {
    return new Rule(direction, share, Set.of()) {
      @Override
      int sliceBytes() {
        return size;
      }

      @Override
      long reserve(Chunk chunk, int bytes, long nowNanos) {
        hits += chunk.sent > 0 ? 1 : 0;
        return chunk.sent > 0 ? gap.toNanos() : 0;
      }

      @Override
      public String evidence() {
        return "made " + Show.count(hits) + " cuts in messages";
      }
    };
  }

  /** Resets open connections at once, and new ones when they first send. */
  public static Rule reset(double share) {
    return new Rule(Direction.BOTH, share, Set.of()) {
      @Override
      void onChosen(Link link) {
        hits += link.hasSent() && link.reset() ? 1 : 0;
      }

      @Override
      void onRequest(Link link, String command) {
        hits += link.reset() ? 1 : 0;
      }

      @Override
      public String evidence() {
        return "reset " + Show.count(hits) + " connections";
      }
    };
  }

  /** Stops listening, and resets the open connections unless they are kept. */
  public static Rule refuse(boolean keepOpen) {
    return new Rule(Direction.BOTH, 1, Set.of()) {
      @Override
      void onChosen(Link link) {
        hits += !keepOpen && link.reset() ? 1 : 0;
      }

      @Override
      boolean refusesConnections() {
        return true;
      }

      @Override
      public String evidence() {
        return "stopped listening and reset " + Show.count(hits) + " connections";
      }
    };
  }

  /** Passes a request on, and breaks the connection in place of passing its reply back. */
  public static Rule dropReply(double share, Set<String> commands) {
    return new Rule(Direction.REQUESTS, share, commands) {
      @Override
      void onRequest(Link link, String command) {
        hits += concerns(command) && link.dropReplies() ? 1 : 0;
      }

      @Override
      public String evidence() {
        return "passed a request on and dropped its reply on " + Show.count(hits) + " connections";
      }
    };
  }

  /** Answers {@code chance} of the commands with an error, and keeps them from the server. */
  public static Rule commandError(
      double share, Set<String> commands, double chance, String message) {
    return new Rule(Direction.REQUESTS, share, commands) {
      @Override
      @Nullable String errorFor(String command, double draw) {
        if (!concerns(command) || draw >= chance) {
          return null;
        }
        hits++;
        return message;
      }

      @Override
      public String evidence() {
        return "answered " + Show.count(hits) + " commands with an error";
      }
    };
  }
}

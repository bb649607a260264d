package io.redquake.harness.proxy;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One use of a network fault: what it does to the connections that it has chosen, and a count of
 * what it did. Rules stack. Only the proxy's thread touches one between {@link FaultProxy#add} and
 * {@link FaultProxy#remove}.
 */
public abstract class Rule {
  /** A delay that only healing ends. Small enough to be added up. */
  static final long UNTIL_HEALED = Long.MAX_VALUE / 1024;

  final Direction direction;
  final double share;
  private final Set<String> commands;

  /** Open connections that this rule applies to. */
  int chosen;

  long hits;

  /**
   * Makes a rule.
   *
   * @param commands in upper case; empty for all traffic
   */
  Rule(Direction direction, double share, Set<String> commands) {
    this.direction = direction;
    this.share = share;
    this.commands = commands;
  }

  /** Whether it changed anything for any connection. */
  public boolean tookEffect() {
    return hits > 0;
  }

  /** What it did, as a clause with figures. */
  public abstract String evidence();

  final boolean concerns(String command) {
    return commands.isEmpty() || commands.contains(command);
  }

  void onChosen(Link link) {}

  /** Requests have arrived: one whole or begun command, if the proxy reads commands. */
  void onRequest(Link link, String command) {}

  /** The error that a command gets in place of being run. */
  @Nullable String errorFor(String command, double draw) {
    return null;
  }

  /** How long after its arrival a chunk is held. */
  long delayNanos(Chunk chunk) {
    return 0;
  }

  /** A chunk's delay is over. */
  void onDue(Chunk chunk, long nowNanos) {}

  /** The most bytes to write at once. */
  int sliceBytes() {
    return Integer.MAX_VALUE;
  }

  /** Books a slice of a chunk, and returns how long from now it must wait. */
  long reserve(Chunk chunk, int bytes, long nowNanos) {
    return 0;
  }

  boolean refusesConnections() {
    return false;
  }
}

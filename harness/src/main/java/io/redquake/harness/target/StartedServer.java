package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import java.util.Map;

/**
 * A server that Redquake started, and what a fault may do to it. Calls must not overlap, and each
 * throws a {@code RunException} if it cannot be done.
 */
public interface StartedServer extends Target {
  /** What a fault can send. */
  enum Signal {
    KILL,
    TERM,
    STOP,
    CONT
  }

  @Override
  default Map<Endpoint.Address, StartedServer> processes() {
    return Map.of(endpoint().address(), this);
  }

  /** Starts the server again on the same data and port, without waiting for it. */
  void launch();

  void signal(Signal signal);

  /** True also while it is stopped by a signal. */
  boolean isAlive();

  /** The exit status of a server that is not alive: 128 plus the signal, if one ended it. */
  int exitStatus();

  /** The last lines that the server wrote, without secrets. */
  String logTail();

  /** Cuts the end off the append-only file of a server that is not alive. */
  AppendOnlyFile.Cut cutAppendOnlyFile(long bytes);
}

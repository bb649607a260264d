package io.redquake.workloads.api;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;

/**
 * One connection's state machine for one workload, without I/O. Several of its operations may be in
 * flight; the server gets their commands in the order written. Each operation that began ends
 * exactly once: by a final {@link Step} or by {@link #abandon}.
 */
public interface Actor {
  /** Writes the first commands, at least one, of an operation of {@link Operation#type()}. */
  void begin(Operation operation, RespWriter out);

  /**
   * Takes the reply to the operation's oldest unanswered command, in RESP2 or RESP3. Only the last
   * outstanding reply may end the operation or write to {@code out}. An exception closes the
   * connection and abandons the operation.
   *
   * @param nowNanos on the run's clock, not before the reply's last byte came
   */
  Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out);

  /** The connection is gone. What was written may take effect at any later time, or never. */
  void abandon(Operation operation, long nowNanos);
}

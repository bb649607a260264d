package io.redquake.harness.load;

import io.redquake.protocol.resp.RespWriter;
import org.jspecify.annotations.Nullable;

/** An operation on its way among several nodes. */
final class Routed extends InFlight {
  /** The actor's latest commands. */
  final RespWriter request = new RespWriter(96);

  /** Null for a lone command that has not been redirected, which needs no more than its bytes. */
  @Nullable Round round;

  /** Where it waits, or was written last. */
  @Nullable Lane lane;

  int slot;
  boolean mayUseReplica;
  boolean everWritten;
  boolean asking;
  int redirects;

  /** When the actor wrote its latest commands; waiting and redirects end a timeout later. */
  long roundNanos;

  /** Where it watches keys, on which of that lane's sockets, and whether by way of ASKING. */
  @Nullable Lane watchLane;

  int watchSocket;
  boolean watchAsked;
}

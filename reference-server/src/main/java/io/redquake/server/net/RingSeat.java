package io.redquake.server.net;

import io.redquake.protocol.resp.RespWriter;

/** One connection's place in {@link RingSockets}. */
final class RingSeat {
  static final int NONE = -1;

  /** Received and not yet in the input, which must not move while a command reads it. */
  final RespWriter arrived = new RespWriter(0);

  /** The socket while the ring receives from it, during which nothing else may read it. */
  int descriptor = NONE;

  int smallReadsInRow;
  boolean queued;
  boolean leaving;

  boolean isTaken() {
    return descriptor != NONE;
  }
}

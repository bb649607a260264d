package io.redquake.harness.proxy;

/** Bytes that arrived together and wait to be passed on. */
final class Chunk {
  /** Roughly what a chunk costs beyond its bytes. */
  static final int OVERHEAD_BYTES = 96;

  final byte[] bytes;
  final long arrivedNanos;

  /** From -1 to 1, drawn once, so that jitter stays the same whenever it is looked at. */
  final double luck;

  /** The name of the command that begins here, in upper case, or empty. */
  final String command;

  int sent;

  Chunk(byte[] bytes, long arrivedNanos, double luck, String command) {
    this.bytes = bytes;
    this.arrivedNanos = arrivedNanos;
    this.luck = luck;
    this.command = command;
  }
}

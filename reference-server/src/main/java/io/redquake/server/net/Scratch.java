package io.redquake.server.net;

import io.redquake.server.store.Prefetcher;
import java.nio.ByteBuffer;

/** The buffers that one thread uses for one connection after another. */
final class Scratch {
  static final int READ_BYTES = 64 * 1024;
  static final int WRITE_BYTES = 256 * 1024;

  final ByteBuffer transfer = ByteBuffer.allocateDirect(WRITE_BYTES);
  final byte[] input;
  final RequestBatch batch = new RequestBatch();
  final Prefetcher prefetcher = new Prefetcher();

  Scratch(int inputBytes) {
    input = new byte[inputBytes];
  }
}

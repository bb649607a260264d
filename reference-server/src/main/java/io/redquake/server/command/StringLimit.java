package io.redquake.server.command;

import io.redquake.server.Server;
import io.redquake.server.config.Setting;
import io.redquake.server.store.Keyspace;

/** How long a command may make a string. */
public final class StringLimit {
  /** A Java array holds no more, with the key and spare room beside it. */
  private static final long MAX_BYTES = Integer.MAX_VALUE - (1L << 20);

  private final Keyspace keyspace;
  private final Setting<Long> maxBulkBytes;

  public StringLimit(Server server) {
    keyspace = server.keyspace();
    maxBulkBytes = server.network().settings().maxBulkBytes;
  }

  public long maxBytes() {
    // A command of the log or of a primary was within the limit that held when it first ran.
    return keyspace.isLoading() ? MAX_BYTES : Math.min(MAX_BYTES, maxBulkBytes.get());
  }
}

package io.redquake.server.command;

import io.redquake.server.Server;
import io.redquake.server.base.HeapBudget;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Admission;
import io.redquake.server.net.Network;
import io.redquake.server.store.Evictor;
import io.redquake.server.store.Keyspace;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the data within {@code maxmemory}, and within what the Java heap can hold: a full heap
 * would stop the whole server, where this only refuses writes.
 */
public final class MemoryLimit {
  /** What an empty server holds: the command table, settings and shared buffers. */
  static final long BASE_BYTES = 2 << 20;

  static final String HEAP_FULL =
      "OOM command not allowed when the data fills the Java heap. Delete keys or raise -Xmx.";

  private static final long SLICE_NANOS = 500_000;
  private static final int KEYS_PER_CLOCK_READING = 16;

  private final Server server;
  private final Keyspace keyspace;
  private final Network network;
  private final Evictor evictor;
  private final Setting<Long> maxMemory;
  private long limitBytes;
  private boolean evicting;

  private MemoryLimit(Server server) {
    this.server = server;
    keyspace = server.keyspace();
    network = server.network();
    evictor = new Evictor(keyspace, server.config());
    maxMemory = server.config().memory("maxmemory", 0, 0, Long.MAX_VALUE);
  }

  public static void register(Server server) {
    MemoryLimit limit = new MemoryLimit(server);
    limit.maxMemory.onChange(limit::applySetting);
    server.lifecycle().onStart(limit::applySetting);
    server.dispatcher().admission().setMemoryCheck(limit::makeRoom);
    server.loop().addBackgroundWork(limit::continueEvicting);
    MemoryCommands.register(server, limit);
  }

  long maxMemory() {
    return maxMemory.get();
  }

  long usedBytes() {
    return BASE_BYTES + keyspace.bytesUsed() + network.bufferBytes();
  }

  private void applySetting() {
    limitBytes = maxMemory() == 0 ? Long.MAX_VALUE : maxMemory();
    evicting = true;
    if (maxMemory() > HeapBudget.DATA_BYTES) {
      server
          .log()
          .warning(
              "maxmemory is more than the "
                  + HeapBudget.DATA_BYTES
                  + " bytes of data that this Java heap holds, so that is the limit; raise -Xmx");
    }
  }

  private boolean isOver() {
    return usedBytes() > limitBytes || keyspace.bytesOccupied() > HeapBudget.DATA_BYTES;
  }

  private @Nullable String makeRoom() {
    if (!isOver() || (maxMemory() > 0 && evict())) {
      return null;
    }
    return usedBytes() > limitBytes ? Admission.OUT_OF_MEMORY : HEAP_FULL;
  }

  private boolean continueEvicting() {
    if (evicting) {
      evicting = false;
      makeRoom();
    }
    return evicting;
  }

  /** Returns whether there is room, or will be: a long eviction goes on between commands. */
  private boolean evict() {
    if (keyspace.areRemovalsPaused()) {
      return true;
    }
    long startNanos = System.nanoTime();
    boolean possible = true;
    for (int evicted = 1; possible && isOver(); evicted++) {
      possible = evictor.evictOne();
      server.propagation().endUnit();
      if (evicted % KEYS_PER_CLOCK_READING == 0
          && System.nanoTime() - startNanos > SLICE_NANOS
          && keyspace.bytesOccupied() <= HeapBudget.DATA_BYTES) {
        evicting = possible;
        break;
      }
    }
    server.dispatcher().latency().record("eviction-cycle", System.nanoTime() - startNanos);
    // The time that this took is not the next command's.
    server.dispatcher().refreshTime();
    return possible;
  }
}

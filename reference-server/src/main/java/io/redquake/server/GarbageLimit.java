package io.redquake.server;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Decides when G1 looks for old garbage, which {@code jvm.options} keeps it from doing by itself.
 * G1 would grow the heap to gigabytes first, or else search all the time while data grows. The
 * server knows how much is live.
 */
final class GarbageLimit {
  private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();
  private static final long SLACK_BYTES = Math.min(96 << 20, MAX_HEAP_BYTES / 16);
  private static final String INTERVAL = "G1PeriodicGCInterval";
  private static final long LOOK_NANOS = 200_000_000;
  private static final long POLL_NANOS = 5_000_000;
  private static final int MAX_POLLS = 12_000;

  private GarbageLimit() {}

  /** {@code liveBytes} is read on another thread, and may be a little stale. */
  static void start(LongSupplier liveBytes) {
    Thread.ofPlatform().name("redquake-garbage").daemon().start(() -> watch(liveBytes));
  }

  private static void watch(LongSupplier liveBytes) {
    // What is live without being counted must not bring on one cycle after another.
    long leastSinceCycle = 0;
    while (true) {
      LockSupport.parkNanos(LOOK_NANOS);
      long used = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
      leastSinceCycle = Math.min(leastSinceCycle, used);
      long allowed = Math.min(2 * liveBytes.getAsLong(), MAX_HEAP_BYTES / 8 * 5);
      if (used > Math.max(allowed, leastSinceCycle) + SLACK_BYTES) {
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> collector.getName().equals("G1 Concurrent GC"))
            .forEach(GarbageLimit::markConcurrently);
        leastSinceCycle = used;
      }
    }
  }

  /** System.gc() would stop the server. This setting is the one other way to begin a cycle. */
  private static void markConcurrently(GarbageCollectorMXBean marker) {
    HotSpotDiagnosticMXBean jvm =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    String interval = jvm.getVMOption(INTERVAL).getValue();
    long pauses = marker.getCollectionCount();
    jvm.setVMOption(INTERVAL, "10");
    for (int i = 0; i < MAX_POLLS && marker.getCollectionCount() == pauses; i++) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    jvm.setVMOption(INTERVAL, interval);
  }
}

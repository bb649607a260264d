package io.redquake.harness.load;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How long the calling thread has had work to do. On Linux that includes its wait for a core, so a
 * generator that its neighbours starve does not look idle, with the server to blame.
 */
public final class BusyTime {
  private static final Path SCHEDULER_COUNTS = Path.of("/proc/thread-self/schedstat");

  private BusyTime() {}

  public static long nanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + waitedForCoreNanos();
  }

  private static long waitedForCoreNanos() {
    try {
      return Long.parseLong(Files.readString(SCHEDULER_COUNTS).split(" ", 3)[1]);
    } catch (IOException notLinux) {
      return 0;
    }
  }
}

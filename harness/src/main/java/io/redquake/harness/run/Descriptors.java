package io.redquake.harness.run;

import com.sun.management.UnixOperatingSystemMXBean;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.topology.Layout;
import io.redquake.workloads.api.RunException;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/**
 * Stops a run that would run out of file descriptors. Later, the lack of them would pass for a
 * failure of the server, and could keep the report from being written.
 */
final class Descriptors {
  /** For jars not yet opened, event loops, and the sessions of faults and monitors. */
  private static final int SPARE = 64;

  private Descriptors() {}

  static void requireEnough(Scenario scenario, Layout layout) {
    if (!(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix)) {
      return;
    }
    int connections = scenario.load().connections();
    int servers = layout.primaries().size() * (scenario.replication().readsFromReplicas() ? 2 : 1);
    // The proxy holds both halves of a connection.
    int ends = scenario.faults().needsProxy() ? 3 : 1;
    long sockets = (long) scenario.driver().sockets(connections) * servers * ends;
    // Each thread has its poller, and a history for each workload.
    int ofThreads = scenario.load().threads() * (3 + scenario.workloads().size());
    long needed = unix.getOpenFileDescriptorCount() + sockets + ofThreads + SPARE;
    if (needed > unix.getMaxFileDescriptorCount()) {
      throw new RunException(
          String.format(
              Locale.ROOT,
              "Too few file descriptors: this run of %,d connections needs about %,d, and the limit"
                  + " is %,d. Use fewer connections, or raise the limit, as in: ulimit -n %d",
              connections,
              needed,
              unix.getMaxFileDescriptorCount(),
              2 * needed));
    }
  }
}

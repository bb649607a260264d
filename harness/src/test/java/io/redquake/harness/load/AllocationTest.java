package io.redquake.harness.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.driver.Nodes;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.topology.Seeds;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
  private static final long ENOUGH_OPERATIONS = 500_000;

  private record Reading(long operations, long allocatedBytes) {}

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(strings = {"load.arrivals=even", "load.rate=200k"})
  void theCachePathAllocatesNothingForAnOperation(String pacing) throws InterruptedException {
    Scenario scenario =
        Draft.empty()
            .set(
                "test",
                "load={connections: 4, pipeline: 256, warmup: 1s, duration: 2m, timeout: 1m}")
            .set("test", pacing)
            .read();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    RunClock clock = new RunClock();
    AtomicLong loadThread = new AtomicLong();
    AtomicLong operations = new AtomicLong();
    List<Reading> readings = new ArrayList<>();
    WorkloadContext context = new WorkloadContext("cache", "t:", 1, 1, 4, 256, scratch, clock);
    try (RealServer server = RealServer.start(scratch);
        Workload cache = scenario.workloads().getFirst().factory().apply(context);
        Session session =
            SocketSession.open(Endpoint.loopback(server.port()), Duration.ofMinutes(1))) {
      Endpoint endpoint = Endpoint.loopback(server.port());
      Nodes nodes = new Nodes(endpoint, new Seeds.Standalone(endpoint), node -> node);
      cache.prepare(session);
      new LoadEngine(scenario.load(), new Mix(List.of(new Mix.Member("cache", 1, cache))), 1, clock)
          .run(
              Destination.of(endpoint),
              () -> {
                loadThread.set(Thread.currentThread().threadId());
                return scenario.driver().start(nodes, scenario.load(), _ -> {}).open();
              },
              0,
              () -> operations.get() > 2 * ENOUGH_OPERATIONS,
              (interval, _, _, _) -> {
                long bytes = threads.getThreadAllocatedBytes(loadThread.get());
                if (operations.get() <= 2 * ENOUGH_OPERATIONS) {
                  readings.add(new Reading(operations.addAndGet(interval.total().ok()), bytes));
                }
              });
    }

    // The quietest interval: others may pay once for a histogram or a class being loaded.
    double leastBytesPerOperation = Double.MAX_VALUE;
    for (int i = 1; i < readings.size(); i++) {
      double bytes = (double) readings.get(i).allocatedBytes - readings.get(i - 1).allocatedBytes;
      long count = readings.get(i).operations - readings.get(i - 1).operations;
      if (bytes > 0) {
        leastBytesPerOperation = Math.min(leastBytesPerOperation, bytes / count);
      }
    }
    assertThat(leastBytesPerOperation).as("the smallest object takes 16 bytes").isLessThan(4);
  }
}

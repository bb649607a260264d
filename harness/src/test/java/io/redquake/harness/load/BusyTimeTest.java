package io.redquake.harness.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BusyTimeTest {
  @Test
  void threadsThatCompeteForCoresAreBusierThanTheirCpuTime() throws InterruptedException {
    assumeTrue(Files.exists(Path.of("/proc/thread-self/schedstat")));
    LongAdder busyNanos = new LongAdder();
    LongAdder cpuNanos = new LongAdder();
    Runnable spin =
        () -> {
          while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < 30_000_000) {
            Thread.onSpinWait();
          }
          cpuNanos.add(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime());
          busyNanos.add(BusyTime.nanos());
        };

    List<Thread> threads =
        Stream.generate(() -> Thread.ofPlatform().start(spin))
            .limit(8L * Runtime.getRuntime().availableProcessors())
            .toList();
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(busyNanos.sum()).isGreaterThan(cpuNanos.sum() * 3 / 2);
  }
}

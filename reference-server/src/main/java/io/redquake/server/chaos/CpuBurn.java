package io.redquake.server.chaos;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;

/** Threads that do nothing but compete with the server's own for the processors. */
final class CpuBurn extends Experiment {
  private final List<Thread> threads;
  private volatile boolean stopped;

  CpuBurn(int count) {
    threads =
        Stream.generate(() -> Thread.ofPlatform().daemon().name("chaos-burn").unstarted(this::spin))
            .limit(count)
            .toList();
  }

  CpuBurn start() {
    threads.forEach(Thread::start);
    return this;
  }

  /** Milliseconds of processor time. */
  @Override
  long hits() {
    return threads.stream()
            .mapToLong(
                thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
            .filter(nanos -> nanos > 0)
            .sum()
        / 1_000_000;
  }

  @Override
  void stop() {
    stopped = true;
  }

  private void spin() {
    while (!stopped) {
      Thread.onSpinWait();
    }
  }
}

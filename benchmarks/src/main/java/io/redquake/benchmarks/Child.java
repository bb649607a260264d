package io.redquake.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A program on one core, whose output goes to a file. Linux only. */
public final class Child implements AutoCloseable {
  public static final int SERVER_CORE = 0;
  public static final int GENERATOR_CORE = 1;

  private final Process process;
  private final Path log;

  public Child(int core, List<?> command) {
    List<String> words = new ArrayList<>(List.of("taskset", "-c", "" + core));
    command.forEach(word -> words.add(word.toString()));
    try {
      log = Files.createTempFile("redquake-benchmark", ".log");
      process =
          new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Moves every thread of a running process to one core. */
  public static void pin(long pid, int core) {
    try (Child taskset = new Child(core, List.of("taskset", "-a", "-p", "-c", core, pid))) {
      taskset.awaitSuccess();
    }
  }

  /** The CPU time of a process's living threads, to the nanosecond rather than the clock tick. */
  public static double cpuSeconds(long pid) {
    return cpuSeconds(pid, _ -> true);
  }

  /** The same for some of its threads, which are given as their folders under /proc. */
  public static double cpuSeconds(long pid, Predicate<Path> counted) {
    try (Stream<Path> threads = Files.list(Path.of("/proc", "" + pid, "task"))) {
      return threads.filter(counted).mapToLong(Child::cpuNanos).sum() / 1e9;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  /** Waits for the end, and returns the exit status. */
  public int awaitEnd() {
    return process.onExit().join().exitValue();
  }

  /** Waits for the end, and returns the output. */
  public String awaitSuccess() {
    int status = awaitEnd();
    if (status != 0) {
      throw new IllegalStateException("A program ended with " + status + ":\n" + output());
    }
    return output();
  }

  public void requireAlive() {
    if (!process.isAlive()) {
      throw new IllegalStateException("A program ended early:\n" + output());
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    var _ = log.toFile().delete();
  }

  private String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long cpuNanos(Path thread) {
    try {
      return Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
    } catch (IOException endedMeanwhile) {
      return 0;
    }
  }
}

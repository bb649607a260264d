package io.redquake.benchmarks.checks;

import io.redquake.benchmarks.Child;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.check.Check;
import io.redquake.workloads.check.CounterChecker;
import io.redquake.workloads.check.LedgerChecker;
import io.redquake.workloads.check.ListAppendChecker;
import io.redquake.workloads.check.ListSteps;
import io.redquake.workloads.check.QueueChecker;
import io.redquake.workloads.check.RegisterChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.check.Staleness;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.History;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Rng;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * How fast long histories are checked. Each is that of a simulated server and 50 connections, and
 * is checked in a fresh JVM with a 2 GB heap, on one core, from its files.
 */
@Command(name = "checks.CheckerBenchmark", mixinStandardHelpOptions = true)
public final class CheckerBenchmark implements Callable<Integer> {
  private static final int CONNECTIONS = 50;
  private static final int THREADS = 2;
  private static final int KEYS = 1_000;
  private static final int GROUPS = 16;
  private static final int LISTS = 4;
  private static final int QUEUES = 8;
  private static final int[] JOB_STEPS = {
    QueueChecker.PUSH, QueueChecker.TAKE, QueueChecker.ACKNOWLEDGE
  };
  private static final int PER_GROUP = ListAppendChecker.MAX_TRANSACTIONS - 1;
  private static final int NANOS_APART = 2_000;
  private static final int ONE_UNKNOWN_IN = 10_000;
  private static final int SMALLER = 10;

  @Option(names = "--operations")
  int operations = 20_000_000;

  @Option(names = "--outages", description = "Spread over the history, each with an allowed loss.")
  int outages = 1_000;

  @Option(
      names = "--checkers",
      split = ",",
      defaultValue = "register,counter,list-append,queue,ledger")
  List<String> checkers = new ArrayList<>();

  @Option(names = "--in-this-jvm", hidden = true)
  boolean inThisJvm;

  private final Rng rng = new Rng(1, 0);
  private final long[] values = new long[KEYS];
  private final byte[][][] lists = new byte[GROUPS][LISTS][PER_GROUP];
  private final int[][] lengths = new int[GROUPS][LISTS];
  private final ListSteps steps = new ListSteps();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new CheckerBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    if (inThisJvm) {
      measure(checkers.getFirst());
      return 0;
    }
    System.out.println("Million operations checked a second, and their bytes each on disk:");
    System.out.println("| Checker | A tenth of the operations | All | All, with the outages |");
    System.out.println("| --- | --- | --- | --- |");
    for (String checker : checkers) {
      System.out.printf(
          "| `%s` | %s | %s | %s |%n",
          checker,
          inFreshJvm(checker, operations / SMALLER, 0),
          inFreshJvm(checker, operations, 0),
          inFreshJvm(checker, operations, outages));
    }
    return 0;
  }

  private String inFreshJvm(String checker, int operationCount, int outageCount) {
    List<Object> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java"));
    command.addAll(
        List.of("-Xmx2g", "-cp", System.getProperty("java.class.path"), getClass().getName()));
    command.addAll(List.of("--in-this-jvm", "--checkers", checker));
    command.addAll(List.of("--operations", operationCount, "--outages", outageCount));
    try (Child child = new Child(Child.GENERATOR_CORE, command)) {
      return child.awaitSuccess().strip();
    }
  }

  /** The server loses nothing, but a checker must allow for it in a tenth of the time. */
  private CheckContext context() {
    long apartNanos = (long) operations * NANOS_APART / (outages + 1);
    List<CheckContext.Outage> kills =
        LongStream.rangeClosed(1, outages)
            .mapToObj(i -> new CheckContext.Outage("kill", i * apartNanos, i * apartNanos + 1))
            .toList();
    return new CheckContext(kills, apartNanos / 10, false, "", Duration.ofHours(1));
  }

  private void measure(String checker) throws IOException {
    Path folder = Files.createTempDirectory("redquake-history");
    try (History history = new History(folder, checker, THREADS)) {
      for (int number = 0; number < operations; number++) {
        history
            .recorder(number % THREADS)
            .add(simulate(checker, number, history.recorder(number % THREADS).entry()));
      }
      long recordedNanos = System.nanoTime();
      Check check = new Check(checker, "benchmark", "it held");
      check.judged(operations);

      CheckResult result =
          check.conclude(
              context(), review -> history.forEachKey(review.budget(), checker(checker, review)));
      if (result.outcome() != CheckResult.Outcome.VALID) {
        throw new IllegalStateException(result.toString());
      }
      System.out.printf(
          Locale.ROOT,
          "%.1f (%.0f B)%n",
          operations * 1e3 / (System.nanoTime() - recordedNanos),
          (double) history.bytes() / operations);
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  private static Consumer<KeyHistory> checker(String name, Review review) {
    return switch (name) {
      case "register" -> key -> new RegisterChecker(review, key, "key").check(new Staleness());
      case "counter" -> key -> new CounterChecker(review, key, "key").check();
      case "queue" -> key -> new QueueChecker(review, key, "key").check();
      case "ledger" -> key -> new LedgerChecker(review, key, "key", "write").check();
      case "list-append" -> new ListAppendChecker(review, LISTS, _ -> "group")::check;
      default -> throw new IllegalArgumentException("There is no checker " + name);
    };
  }

  /** The operation that the server runs in turn {@code number}, while about 50 are in flight. */
  private Entry simulate(String checker, int number, Entry entry) {
    long nanos = (long) (number + CONNECTIONS) * NANOS_APART;
    int spread = CONNECTIONS * NANOS_APART;
    int key = rng.below(KEYS);
    boolean writes = rng.nextBoolean();
    Outcome outcome = writes && rng.below(ONE_UNKNOWN_IN) == 0 ? Outcome.UNKNOWN : Outcome.OK;
    entry.set(
        key,
        0,
        outcome,
        number % CONNECTIONS,
        nanos - rng.below(spread),
        nanos + rng.below(spread));
    switch (checker) {
      case "register" -> {
        entry.kind = writes ? RegisterChecker.WRITE : RegisterChecker.READ;
        values[key] = writes ? number + 1L : values[key];
      }
      case "counter" -> {
        entry.kind = writes ? CounterChecker.INCREMENT : CounterChecker.READ;
        values[key] += writes ? 1 : 0;
      }
      case "queue" -> {
        int turn = number / QUEUES;
        entry.key = number % QUEUES;
        entry.kind = JOB_STEPS[turn % JOB_STEPS.length];
        entry.outcome = entry.kind == QueueChecker.TAKE ? Outcome.OK : outcome;
        return entry.values(turn / JOB_STEPS.length + 1L, 1);
      }
      case "ledger" -> {
        entry.key = entry.connection;
        return entry.values(number / CONNECTIONS, 1);
      }
      default -> {
        return transaction(number % GROUPS, number / GROUPS, entry);
      }
    }
    return entry.values(values[key], 0);
  }

  /** As the workload makes them, with a final read after each group's last. */
  private Entry transaction(int lane, int count, Entry entry) {
    int number = count % (PER_GROUP + 1);
    boolean isFinal = number == PER_GROUP;
    int touched = isFinal ? (1 << LISTS) - 1 : 1 + rng.below((1 << LISTS) - 1);
    steps.clear();
    for (int list = 0; list < LISTS; list++) {
      int length = number == 0 ? 0 : lengths[lane][list];
      if ((touched & 1 << list) != 0 && !isFinal && rng.nextBoolean()) {
        lists[lane][list][length++] = (byte) number;
        steps.append(list, length);
      } else if ((touched & 1 << list) != 0) {
        steps.read(list, length);
        for (int i = 0; i < length; i++) {
          steps.put(lists[lane][list][i]);
        }
      }
      lengths[lane][list] = length;
    }
    if (isFinal) {
      entry.connection = Entry.FINAL_READ;
      entry.outcome = Outcome.OK;
    }
    entry.key = (long) count / (PER_GROUP + 1) * GROUPS + lane;
    return steps.into(entry.values(number, 0));
  }
}

package io.redquake.benchmarks.server;

import io.redquake.benchmarks.Child;
import io.redquake.benchmarks.Samples;
import io.redquake.testing.Programs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Operations per server CPU second, beside Redis 8 and Valkey 9, driven by valkey-benchmark. */
@Command(name = "server.ServerBenchmark", mixinStandardHelpOptions = true)
public final class ServerBenchmark implements Callable<Integer> {
  private static final int SETTLE_MILLIS = 150;
  private static final int MAX_WARMUP_TURNS = 12;
  private static final double IDLE_COMPILER_SHARE = 0.02;

  @Option(names = "--only", description = "The rows whose names contain this pattern.")
  Pattern only = Pattern.compile("");

  @Option(names = "--rounds")
  int rounds = 3;

  @Option(names = "--millis", description = "One server's turn in a round.")
  int millis = 700;

  @Option(names = "--jvm-flag", description = "A further flag of the reference server's JVM.")
  List<String> jvmFlags = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new ServerBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    try (Contender reference = new Contender(Contender.Kind.REFERENCE, jvmFlags);
        Contender redis = new Contender(Contender.Kind.REDIS_8, jvmFlags);
        Contender valkey = new Contender(Contender.Kind.VALKEY_9, jvmFlags)) {
      List<Contender> field = List.of(reference, redis, valkey);
      System.out.println(
          """
          Thousand operations per server CPU second: median of the rounds (lowest to highest).

          | Work | Reference | Redis 8 | Valkey 9 | To the faster peer |
          | --- | --- | --- | --- | --- |\
          """);
      Work.Data loaded = null;
      for (Work work : Work.all()) {
        if (only.matcher(work.name()).find()) {
          if (!work.data().equals(loaded)) {
            field.forEach(contender -> work.data().load(contender.session));
            loaded = work.data();
          }
          System.out.println(row(work, field));
        }
      }
    }
    return 0;
  }

  private String row(Work work, List<Contender> field) throws InterruptedException {
    warmUp(field.getFirst(), work);
    List<Samples> figures = field.stream().map(_ -> new Samples()).toList();
    Samples ratios = new Samples();
    for (int round = 0; round < rounds; round++) {
      double[] now = new double[field.size()];
      for (int turn = 0; turn < now.length; turn++) {
        int next = (round + turn) % now.length;
        now[next] = measure(field.get(next), work, millis) / 1e3;
        figures.get(next).add(now[next]);
      }
      ratios.add(now[0] / Math.max(now[1], now[2]));
    }
    String medians =
        figures.stream()
            .map(samples -> (samples.median() < 100 ? "%.1f" : "%,.0f").formatted(samples.median()))
            .collect(Collectors.joining(" | "));
    return "| " + work.name() + " | " + medians + " | " + ratios + " |";
  }

  /** Steady state begins when the JVM has all but stopped compiling. */
  private void warmUp(Contender reference, Work work) throws InterruptedException {
    for (int turn = 0; turn < MAX_WARMUP_TURNS; turn++) {
      double allSeconds = -reference.cpuSeconds();
      double compilerSeconds = -reference.compilerSeconds();
      measure(reference, work, millis);
      allSeconds += reference.cpuSeconds();
      compilerSeconds += reference.compilerSeconds();
      if (turn > 0 && compilerSeconds < IDLE_COMPILER_SHARE * allSeconds) {
        return;
      }
    }
  }

  /** Measured from outside, in the middle of a long run of the generator. */
  private static double measure(Contender server, Work work, int millis)
      throws InterruptedException {
    List<Object> command = new ArrayList<>(List.of(Programs.valkey9("valkey-benchmark")));
    command.addAll(
        List.of("-h", "127.0.0.1", "-p", server.port, "-c", 50, "-n", 2_000_000_000, "-q"));
    command.addAll(work.generatorArguments());
    long errors = server.info("stats", "total_error_replies");
    try (Child generator = new Child(Child.GENERATOR_CORE, command)) {
      Thread.sleep(SETTLE_MILLIS);
      long calls = -server.calls(work.counted());
      double cpuSeconds = -server.cpuSeconds();
      Thread.sleep(millis);
      calls += server.calls(work.counted());
      cpuSeconds += server.cpuSeconds();
      generator.requireAlive();
      if (server.info("stats", "total_error_replies") != errors) {
        throw new IllegalStateException(work.name() + " got error replies");
      }
      return calls / cpuSeconds;
    }
  }
}

package io.redquake.benchmarks.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.HdrHistogram.Histogram;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** How long a writing client waits during BGSAVE, as the number of keys grows. */
@Command(name = "server.SavePause", mixinStandardHelpOptions = true)
public final class SavePause implements Callable<Integer> {
  private static final int WRITES_BETWEEN_LOOKS = 20;

  @Option(names = "--keys", split = ",")
  List<Integer> keyCounts = new ArrayList<>(List.of(300_000, 3_000_000));

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new SavePause()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException, IOException {
    System.out.println(
        "| Server | Keys | Save | BGSAVE's reply, ms | SET p99, ms | Longest, ms | Save, s |");
    System.out.println("| --- | --- | --- | --- | --- | --- | --- |");
    for (Contender.Kind kind : List.of(Contender.Kind.REFERENCE, Contender.Kind.REDIS_8)) {
      try (Contender server = new Contender(kind, List.of())) {
        for (int keys : keyCounts) {
          Work.strings(keys, 32).load(server.session);
          // In the first, the JVM has yet to compile the save and to move the newest keys.
          for (String which : List.of("first", "second")) {
            System.out.printf(
                "| %s | %,d | %s | %s |%n", kind.title, keys, which, save(server, keys));
          }
        }
        Files.deleteIfExists(
            Path.of(
                System.getProperty("java.io.tmpdir"),
                "redquake-benchmark-" + server.port + ".rdb"));
      }
    }
    return 0;
  }

  private static String save(Contender server, int keys) {
    Histogram waits = new Histogram(3);
    String value = "y".repeat(32);
    long start = System.nanoTime();
    server.session.call("BGSAVE");
    long replyNanos = System.nanoTime() - start;
    // One wait ends where the next begins, so that no pause falls between two.
    long last = System.nanoTime();
    boolean saving = true;
    for (int i = 1; saving; i++) {
      if (i % WRITES_BETWEEN_LOOKS == 0) {
        saving = server.info("persistence", "rdb_bgsave_in_progress") == 1;
      } else {
        String key = "key:%012d".formatted(ThreadLocalRandom.current().nextInt(keys));
        server.session.call("SET", key, value);
      }
      long now = System.nanoTime();
      waits.recordValue(now - last);
      last = now;
    }
    return "%.1f | %.1f | %.1f | %.1f"
        .formatted(
            replyNanos / 1e6,
            waits.getValueAtPercentile(99) / 1e6,
            waits.getMaxValue() / 1e6,
            (last - start) / 1e9);
  }
}

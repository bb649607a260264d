package io.redquake.benchmarks.server;

import io.redquake.benchmarks.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The time to the first reply, and the memory for a million 16-byte keys with 32-byte values. */
@Command(name = "server.Footprint", mixinStandardHelpOptions = true)
public final class Footprint implements Callable<Integer> {
  private static final int STARTS = 5;

  @Option(names = "--jvm-flag", description = "A further flag of the reference server's JVM.")
  List<String> jvmFlags = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Footprint()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    System.out.println("| Server | Start, s | Live, MB | used_memory, MB | Resident, MB |");
    System.out.println("| --- | --- | --- | --- | --- |");
    for (Contender.Kind kind : Contender.Kind.values()) {
      Samples starts = new Samples();
      for (int i = 0; i < STARTS; i++) {
        try (Contender server = new Contender(kind, jvmFlags)) {
          starts.add(server.startSeconds);
        }
      }
      try (Contender server = new Contender(kind, jvmFlags)) {
        Work.strings(1_000_000, 32).load(server.session);
        // The peers' allocator figures are refreshed by their timer.
        Thread.sleep(1_200);
        long resident = server.info("memory", "used_memory_rss");
        server.session.call("MEMORY", "PURGE");
        String live = kind == Contender.Kind.REFERENCE ? "jvm_heap_used" : "used_memory";
        System.out.printf(
            "| %s | %s | %.1f | %.1f | %.0f |%n",
            kind.title,
            starts,
            server.info("memory", live) / 1e6,
            server.info("memory", "used_memory") / 1e6,
            resident / 1e6);
      }
    }
    return 0;
  }
}

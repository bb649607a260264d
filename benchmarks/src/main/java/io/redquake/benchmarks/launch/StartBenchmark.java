package io.redquake.benchmarks.launch;

import io.redquake.benchmarks.Samples;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** How long a user waits for the launchers that are given as arguments, in interleaved rounds. */
public final class StartBenchmark {
  private static final int ROUNDS = 5;

  private final String launcher;
  private final Samples help = new Samples();
  private final Samples firstRequest = new Samples();
  private final Samples load = new Samples();

  private StartBenchmark(String launcher) {
    this.launcher = launcher;
  }

  public static void main(String[] launchers) throws IOException {
    List<StartBenchmark> all = Stream.of(launchers).map(StartBenchmark::new).toList();
    Path scratch = Files.createTempDirectory("redquake-benchmark");
    try {
      for (int round = 0; round < ROUNDS; round++) {
        for (StartBenchmark one : all) {
          one.help.add(one.secondsForHelp());
          one.firstRequest.add(one.secondsToFirstRequest(Files.createTempDirectory(scratch, "")));
          one.load.add(one.secondsToLoad(Files.createTempDirectory(scratch, "")));
        }
      }
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
    for (StartBenchmark one : all) {
      System.out.printf(
          "%s, in seconds%n  --help: %s%n  first request: %s%n  load on the reference server: %s%n",
          one.launcher, one.help, one.firstRequest, one.load);
    }
  }

  private double secondsForHelp() throws IOException {
    long startMillis = System.currentTimeMillis();
    requireSuccess(start("--help"));
    return (System.currentTimeMillis() - startMillis) / 1e3;
  }

  private double secondsToFirstRequest(Path folder) throws IOException {
    try (ServerSocket target = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      target.setSoTimeout(60_000);
      long startMillis = System.currentTimeMillis();
      Process run =
          start("run", "--target=redis://127.0.0.1:" + target.getLocalPort(), "--out=" + folder);
      try (Socket client = target.accept()) {
        if (client.getInputStream().read() < 0) {
          throw new IllegalStateException("The first connection brought no request");
        }
        return (System.currentTimeMillis() - startMillis) / 1e3;
      } finally {
        run.destroyForcibly().onExit().join();
      }
    }
  }

  /** With the defaults: the server starts, and 100,000 keys are loaded, before the load begins. */
  private double secondsToLoad(Path folder) throws IOException {
    long startMillis = System.currentTimeMillis();
    requireSuccess(start("run", "--warmup=0s", "--duration=100ms", "--out=" + folder));
    long loadMillis =
        Files.readAllLines(folder.resolve(RunFiles.EVENTS)).stream()
            .map(RunFiles.JSON::readTree)
            .filter(event -> event.path("type").asString("").equals("measuring"))
            .findFirst()
            .orElseThrow()
            .get("epochMillis")
            .asLong();
    return (loadMillis - startMillis) / 1e3;
  }

  private Process start(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private void requireSuccess(Process process) {
    int status = process.onExit().join().exitValue();
    if (status != 0) {
      throw new IllegalStateException(launcher + " ended with " + status);
    }
  }
}

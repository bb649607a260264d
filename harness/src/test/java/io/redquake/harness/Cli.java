package io.redquake.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.cli.Main;
import io.redquake.harness.run.Interrupt;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs Redquake's command line as a user would. */
public final class Cli {
  private Cli() {}

  /**
   * What a command did.
   *
   * @param output standard output and standard error together
   * @param folder the run's directory, or null
   */
  public record Result(int exitCode, String output, Path folder) {
    public Result expectExit(int expected) {
      assertThat(exitCode).as("exit status of:%n%s", output).isEqualTo(expected);
      assertThat(output).doesNotContain("\tat ", "Internal error");
      return this;
    }

    public JsonNode json() {
      return RunFiles.JSON.readTree(folder.resolve(RunFiles.RESULT));
    }

    /** The number at a JSON pointer such as {@code /operations/ok}. */
    public long number(String pointer) {
      return json().requiredAt(pointer).asLong();
    }
  }

  /** Runs any command in this JVM. */
  public static Result execute(Object... arguments) {
    return execute(new Interrupt(), null, words(arguments));
  }

  /** Runs {@code redquake run} in this JVM, into a new folder under {@code scratch}. */
  public static Result run(Path scratch, Object... arguments) {
    return run(new Interrupt(), newFolder(scratch), arguments);
  }

  public static Result run(Interrupt interrupt, Path folder, Object... arguments) {
    return execute(interrupt, folder, words("run", words(arguments), "--out", folder));
  }

  /** A JVM of its own, for signals and the environment. Its output goes to {@code log}. */
  public static ProcessBuilder inOwnProcess(Path log, Object... arguments) {
    return new ProcessBuilder(
            words(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"),
                List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()),
                words(arguments)))
        .redirectErrorStream(true)
        .redirectOutput(log.toFile());
  }

  /** Splits flags that hold no blanks. */
  public static List<String> flags(String line) {
    return List.of(line.split(" ", -1));
  }

  /** Waits until a run has recorded this many intervals of its measured phase. */
  public static void awaitIntervals(Path folder, int count) {
    Path events = folder.resolve(RunFiles.EVENTS);
    await(() -> Files.exists(events) && read(events).split("\"interval\"", -1).length > count);
  }

  public static void await(BooleanSupplier condition) {
    long deadlineNanos = System.nanoTime() + Duration.ofSeconds(90).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadlineNanos).as("time past the deadline").isNegative();
      LockSupport.parkNanos(20_000_000);
    }
  }

  public static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path newFolder(Path scratch) {
    try {
      return Files.createTempDirectory(scratch, "run");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Result execute(Interrupt interrupt, Path folder, List<String> arguments) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    int exitCode = Main.execute(out, out, interrupt, arguments.toArray(String[]::new));
    return new Result(exitCode, text.toString(), folder);
  }

  /** Each argument's text, with lists spread out. */
  private static List<String> words(Object... arguments) {
    List<String> words = new ArrayList<>();
    for (Object argument : arguments) {
      (argument instanceof List<?> list ? list.stream() : Stream.of(argument))
          .forEach(word -> words.add(word.toString()));
    }
    return words;
  }
}

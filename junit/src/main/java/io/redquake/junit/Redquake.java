package io.redquake.junit;

import io.redquake.harness.cli.Main;
import io.redquake.harness.run.Interrupt;
import io.redquake.harness.run.RunFolder;
import io.redquake.reports.store.RunFiles;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.opentest4j.AssertionFailedError;

/** Runs scenarios for one test, in its JVM. {@link RedquakeExtension} makes it. */
public final class Redquake {
  private final Class<?> testClass;
  private final Path runsFolder;
  private final String testName;
  private final Consumer<Path> reports;

  Redquake(Class<?> testClass, Path runsFolder, String testName, Consumer<Path> reports) {
    this.testClass = testClass;
    this.runsFolder = runsFolder;
    this.testName = testName;
    this.reports = reports;
  }

  /**
   * Runs {@code redquake run}, and fails the test with the reason unless the verdict is a pass.
   *
   * @param arguments a scenario, flags, or both. The scenario comes first, and is a resource beside
   *     the test class or at the root of the class path, a file, or a bundled scenario's name.
   * @throws IllegalArgumentException if the scenario or a flag is refused, and so nothing was run
   */
  public RunResult run(String... arguments) {
    RunResult result = attempt(arguments);
    if (!result.verdict().equals("pass")) {
      throw new AssertionFailedError(
          "Redquake's verdict is '%s'. %s%n%n%s"
              .formatted(result.verdict(), String.join(" ", result.reasons()), result.output()));
    }
    return result;
  }

  /** As {@link #run}, but it returns whatever the verdict is. */
  public RunResult attempt(String... arguments) {
    Path folder = RunFolder.fresh(runsFolder, testName).path().toAbsolutePath();
    List<String> command = new ArrayList<>(List.of("run"));
    command.addAll(List.of(arguments));
    if (arguments.length > 0) {
      command.set(1, resourceOr(arguments[0]));
    }
    command.addAll(List.of("--out", folder.toString()));
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    int status = Main.execute(out, out, new Interrupt(), command.toArray(String[]::new));
    RunResult result = new RunResult(folder, text.toString().strip());
    if (!Files.exists(folder.resolve(RunFiles.RESULT))) {
      var _ = folder.toFile().delete();
      throw status == Main.BAD_USAGE
          ? new IllegalArgumentException(result.output())
          : new IllegalStateException(result.output());
    }
    reports.accept(result.report());
    return result;
  }

  /** A resource must be a file, so that the Lua files beside it are found too. */
  private String resourceOr(String name) {
    for (String place : List.of(name, "/" + name)) {
      URL resource = testClass.getResource(place);
      if (resource != null && resource.getProtocol().equals("file")) {
        Path file = Path.of(URI.create(resource.toString()));
        if (Files.isRegularFile(file)) {
          return file.toString();
        }
      }
    }
    return name;
  }
}

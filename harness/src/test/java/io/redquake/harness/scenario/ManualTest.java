package io.redquake.harness.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's scenarios, shorter and lighter, and always on a Redis of the test's own. */
class ManualTest {
  private static final long SHORT_MILLIS = 1_000;

  /** These act on the reader's own machines and programs; their pages' tests cover them. */
  private static final Pattern REACHES_OUTSIDE =
      Pattern.compile("kind: *(exec|jvm|chaosblade)|rediss?://|-sentinel://|unix://|docker:");

  private static final Pattern TIME =
      Pattern.compile("\\b(warmup|duration|at|for|every|gap): *([0-9.]+[a-z]+)");
  private static final Pattern AMOUNT = Pattern.compile("(?m)\\b(rate|from|to|keys): [0-9]{4,}$");

  @TempDir Path scratch;

  /** The runs mostly wait. */
  @AutoClose private final ExecutorService runs = Executors.newFixedThreadPool(4);

  @TestFactory
  List<DynamicTest> everyScenarioRuns() throws IOException {
    Programs.onPath("redis-server");
    List<DynamicTest> tests =
        DocumentedScenario.all().stream()
            .filter(example -> !REACHES_OUTSIDE.matcher(example.yaml()).find())
            .map(this::start)
            .toList();
    assertThat(tests).hasSizeGreaterThan(8);
    return tests;
  }

  private DynamicTest start(DocumentedScenario example) {
    Future<Cli.Result> run = runs.submit(() -> run(example));
    return dynamicTest(example.toString(), () -> judge(example, run.get()));
  }

  private Cli.Result run(DocumentedScenario example) {
    Path folder = Cli.newFolder(scratch);
    Draft whole = Draft.load(example.writeTo(folder, example.yaml()).toString());
    // Resolved, so that the default times are there to be shortened too.
    Scenario scenario = whole.read();
    double share = Math.min(1, SHORT_MILLIS / (double) scenario.load().duration().toMillis());
    return Cli.run(
        folder,
        example.writeTo(folder, shortened(scenario.resolvedYaml(), share)),
        "--target=process:redis-server",
        "--timeout=1m");
  }

  private static String shortened(String yaml, double share) {
    String brief =
        TIME.matcher(yaml.replaceAll("(?m)^baseline:.*(\\n .*)*", ""))
            .replaceAll(time -> {
              long millis = Type.DURATION.read("time", Node.of("", time.group(2))).toMillis();
              return time.group(1) + ": " + (long) (millis * share) + "ms";
            });
    return AMOUNT.matcher(brief).replaceAll("$1: 500");
  }

  /** So short a run on a busy machine may miss a threshold, or be unsure. */
  private static void judge(DocumentedScenario example, Cli.Result run) {
    boolean mayBeIncorrect = example.textAfter().contains("`incorrect`");
    assertThat(run.exitCode())
        .as("%s%n%s", example, run.output())
        .isIn(mayBeIncorrect ? List.of(0, 1, 3, 4) : List.of(0, 1, 4));
    assertThat(run.number("/operations/ok")).as("%s%n%s", example, run.output()).isPositive();
  }
}

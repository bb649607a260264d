package io.redquake.harness.cli;

import io.redquake.harness.scenario.Draft;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --target} for the commands that take one. */
final class TargetFlag {
  @Option(
      names = "--target",
      paramLabel = "TARGET",
      description =
          "reference (default), process:PATH, docker:IMAGE, or a redis://, rediss:// or unix://"
              + " URI.")
  @Nullable String target;

  Draft applyTo(Draft draft) {
    return ScenarioFlags.withTarget(draft, target);
  }
}

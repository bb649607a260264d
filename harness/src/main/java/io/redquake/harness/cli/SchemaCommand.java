package io.redquake.harness.cli;

import io.redquake.harness.scenario.ScenarioSchema;
import picocli.CommandLine.Command;

@Command(name = "schema", description = "Print the JSON Schema of scenarios, for an editor.")
final class SchemaCommand extends Subcommand {
  @Override
  public Integer call() {
    out().println(ScenarioSchema.json());
    return 0;
  }
}

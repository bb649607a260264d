package io.redquake.harness.ci;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class GitHubActionTest {
  private final JsonNode action = Shell.yaml("github/action.yml");

  @TempDir Path workspace;

  /** Runs the action's script steps as GitHub's runner does, and gives the job's exit status. */
  private int runSteps(Shell shell, Map<String, String> inputs)
      throws IOException, InterruptedException {
    Map<String, String> values = new HashMap<>();
    action
        .get("inputs")
        .forEachEntry((name, input) ->
            values.put(
                "inputs." + name, inputs.getOrDefault(name, input.get("default").asString())));
    values.put("inputs.redquake", shell.redquake().toString());
    Path outputs = Files.writeString(workspace.resolve("outputs"), "");
    int status = 0;
    for (JsonNode step : action.at("/runs/steps")) {
      if (step.has("run") && status == 0) {
        Map<String, String> variables = new HashMap<>();
        variables.put("GITHUB_OUTPUT", outputs.toString());
        variables.put("GITHUB_STEP_SUMMARY", workspace.resolve("summary").toString());
        step.get("env")
            .forEachEntry((name, value) ->
                variables.put(name, values.get(value.asString().replaceAll("[${} ]", ""))));
        status =
            shell.run(
                variables,
                "bash",
                "--noprofile",
                "--norc",
                "-eo",
                "pipefail",
                "-c",
                step.get("run").asString());
        for (String line : Files.readAllLines(outputs)) {
          values.put("steps.run.outputs." + line.split("=", 2)[0], line.split("=", 2)[1]);
        }
      }
    }
    return status;
  }

  private static String arguments(RealServer server, String threshold) {
    return "--target=%s\n\n  --keys=100\r\n--warmup=0\n--duration=300ms\n--threshold=%s\n"
        .formatted(server.uri(), threshold);
  }

  @Test
  void aMissedThresholdFailsTheJobAfterTheSummaryIsPublished() throws Exception {
    try (RealServer server = RealServer.start(workspace)) {
      Shell shell = Shell.in(workspace);

      int status =
          runSteps(
              shell, Map.of("arguments", arguments(server, "p99 < 1us"), "out", "a $(touch x) b"));

      assertThat(status).as(shell.output()).isEqualTo(1);
      assertThat(Cli.read(workspace.resolve("outputs"))).contains("verdict=failed");
      assertThat(Cli.read(workspace.resolve("summary"))).contains("FAILED");
      assertThat(workspace.resolve("a $(touch x) b/junit.xml")).exists();
      assertThat(workspace.resolve("x")).doesNotExist();
    }
  }

  @Test
  void inconclusiveLeavesTheJobGreenOnRequest() throws Exception {
    try (RealServer server = RealServer.start(workspace)) {
      Shell shell = Shell.in(workspace);
      String noSamples = arguments(server, "p99 < 1s during faults");

      int status = runSteps(shell, Map.of("arguments", noSamples, "allow-inconclusive", "true"));

      assertThat(status).as(shell.output()).isZero();
      assertThat(shell.output()).contains("::warning::");
    }
  }

  @Test
  void actionlintAcceptsTheActionAndItsWorkflows() throws Exception {
    String actionlint = Programs.actionlint().toString();
    // A repository as the examples expect it, so that their inputs are checked against the action.
    Files.createDirectories(workspace.resolve(".git"));
    Path workflows = Files.createDirectories(workspace.resolve(".github/workflows"));
    Path home = Files.createDirectories(workspace.resolve("tools/redquake/ci/github"));
    Files.copy(Shell.file("github/action.yml"), home.resolve("action.yml"));
    for (String example : List.of("gate.yml", "shards.yml")) {
      Files.copy(Shell.file("github/" + example), workflows.resolve(example));
    }
    YAMLMapper.shared().writeValue(workflows.resolve("steps.yml"), stepsAsAWorkflow());
    Shell shell = Shell.in(workspace);

    assertThat(shell.run(Map.of(), actionlint)).as(shell.output()).isZero();

    Path gate = workflows.resolve("gate.yml");
    Files.writeString(gate, Cli.read(gate).replace("arguments:", "argumetns:"));
    assertThat(shell.run(Map.of(), actionlint)).isOne();
  }

  /** actionlint reads the steps and scripts of workflows only. */
  private ObjectNode stepsAsAWorkflow() {
    ObjectNode workflow = YAMLMapper.shared().createObjectNode();
    ObjectNode inputs = workflow.putObject("on").putObject("workflow_call").putObject("inputs");
    action
        .get("inputs")
        .propertyNames()
        .forEach(name -> inputs.putObject(name).put("type", "string"));
    workflow
        .putObject("jobs")
        .putObject("action")
        .put("runs-on", "ubuntu-latest")
        .set("steps", action.at("/runs/steps"));
    return workflow;
  }
}

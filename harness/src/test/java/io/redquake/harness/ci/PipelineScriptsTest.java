package io.redquake.harness.ci;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.reports.analysis.Analysis;
import io.redquake.reports.analysis.Tally;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The scripts inside the GitLab, Jenkins and Kubernetes files, run against real Redis. */
class PipelineScriptsTest {
  @TempDir Path workspace;
  private RealServer server;
  private Shell shell;

  @BeforeEach
  void start() throws IOException {
    server = RealServer.start(workspace);
    shell = Shell.in(workspace);
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  private String scenario(String rest) throws IOException {
    String text =
        "seed: 1\ntarget: "
            + server.uri()
            + "\nworkloads: [{use: cache, keys: 300}, counter]\n"
            + rest;
    return Files.writeString(workspace.resolve("my scenario.yaml"), text).toString();
  }

  @Test
  void gitLabsJobLeavesTheReportThatItDeclares() throws Exception {
    JsonNode job = Shell.yaml("gitlab/redquake.yml").get(".redquake");
    Map<String, String> variables =
        Map.of(
            "REDQUAKE_SCENARIO",
            scenario("load: {warmup: 0, duration: 500ms}"),
            "REDQUAKE_TARGET",
            server.uri());

    assertThat(shell.run(variables, "sh", "-ec", job.at("/script/0").asString()))
        .as(shell.output())
        .isZero();
    assertThat(workspace.resolve(job.at("/artifacts/reports/junit").asString())).exists();
  }

  @Test
  void jenkinssScriptGivesTheVerdictAsItsStatus() throws Exception {
    String script = Cli.read(Shell.file("jenkins/Jenkinsfile")).split("'''", -1)[1];
    String scenario = scenario("load: {warmup: 0, duration: 300ms}\nthresholds: [p99 < 1us]");

    assertThat(shell.run(Map.of("SCENARIO", scenario), "sh", "-xec", script))
        .as(shell.output())
        .isOne();
    assertThat(workspace.resolve("redquake-run/junit.xml")).exists();
  }

  @Test
  void theIndexedJobsThreeShardsMergeToTheirExactSum() throws Exception {
    JsonNode job = Shell.yaml("kubernetes/job.yaml").get("spec");
    JsonNode container = job.at("/template/spec/containers/0");
    List<String> command = new ArrayList<>();
    container.get("command").forEach(word -> command.add(word.asString()));
    command.add(container.at("/args/0").asString());
    String scenario = scenario("load: {rate: 900, connections: 6, warmup: 0, duration: 1s}");

    List<Process> pods = new ArrayList<>();
    for (int index = 0; index < job.get("completions").asInt(); index++) {
      Map<String, String> variables =
          Map.of(
              "JOB_COMPLETION_INDEX",
              String.valueOf(index),
              "SHARDS",
              "3",
              "LEAD_SECONDS",
              "6",
              "PATIENCE_SECONDS",
              "120",
              "SCENARIO",
              scenario,
              "RUN",
              "uid");
      pods.add(shell.start(variables, command));
    }
    int status = pods.getLast().waitFor();

    Tally sum = new Tally();
    for (int shard = 1; shard <= 3; shard++) {
      assertThat(pods.get(shard - 1).waitFor()).isZero();
      sum.add(new Analysis(RunReader.read(workspace.resolve("uid/shard-" + shard))).total());
    }
    Path merged = workspace.resolve("uid/merged");
    Tally whole = new Analysis(RunReader.read(merged)).total();
    assertThat(whole.counts()).isEqualTo(sum.counts());
    assertThat(whole.counts().ok()).isBetween(897L, 903L);
    assertThat(whole.latency()).isEqualTo(sum.latency());
    assertThat(whole.service()).isEqualTo(sum.service());
    JsonNode result = RunFiles.JSON.readTree(merged.resolve(RunFiles.RESULT));
    assertThat(status).isEqualTo(result.get("exitCode").asInt());
    // On a slow machine a shard may start late, which is all that may be amiss.
    if (status != 0) {
      assertThat(result.get("reasons").valueStream().map(JsonNode::asString))
          .allMatch(reason -> reason.matches(".*(--start-at|late|generator).*"));
    }
  }
}

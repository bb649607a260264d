package io.redquake.reports.capacity;

import static io.redquake.reports.Examples.step;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.Examples;
import io.redquake.reports.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class CapacityTest {
  @TempDir Path directory;

  private JsonNode search(boolean finished, SimulatedRun... steps) throws IOException {
    return SimulatedRun.build(Examples.capacity(directory, finished, steps));
  }

  @Test
  void theHighestKeptRateIsTheCapacityAlsoIfItTookASecondTry() throws IOException {
    JsonNode result =
        search(true, step(1_000, 0.2), step(4_000, 9), step(2_000, 9), step(2_000, 1));

    assertThat(result.get("verdict").asString()).isEqualTo("pass");
    assertThat(result.get("capacity").asDouble()).isEqualTo(2_000);
    assertThat(result.get("generatorWasLimit").asBoolean()).isFalse();
    assertThat(result.at("/reasons/0").asString()).contains("At 4,000/s: 'p99 < 5ms' was missed");
  }

  @Test
  void itSaysWhenTheGeneratorWasTheLimit() throws IOException {
    SimulatedRun saturated =
        step(4_000, 0.2).always(call -> call.queued = call.due).with(run -> run.busyShare = 1);

    JsonNode result = search(true, step(1_000, 0.2), saturated);

    assertThat(result.get("verdict").asString()).isEqualTo("inconclusive");
    assertThat(result.get("capacity").asDouble()).isEqualTo(1_000);
    assertThat(result.get("generatorWasLimit").asBoolean()).isTrue();
    assertThat(result.at("/reasons/0").asString()).contains("the generator was the limit");
  }

  @Test
  void aGeneratorWithNoTimeToSpareIsTheLimitThoughItKeptTheRate() throws IOException {
    SimulatedRun saturated =
        step(4_000, 0.2).always(call -> call.queued = 9).with(run -> run.busyShare = 0.98);

    JsonNode result = search(true, step(1_000, 0.2), saturated.serverSamples());

    assertThat(result.get("generatorWasLimit").asBoolean()).isTrue();
  }

  @Test
  void noRateKeptFails() throws IOException {
    JsonNode result = search(true, step(400, 9), step(100, 9));

    assertThat(result.get("verdict").asString()).isEqualTo("failed");
    assertThat(result.get("capacity").isNull()).isTrue();
  }

  @Test
  void anUnfinishedSearchIsInconclusive() throws IOException {
    assertThat(search(false, step(1_000, 0.2), step(4_000, 9)).get("verdict").asString())
        .isEqualTo("inconclusive");
  }
}

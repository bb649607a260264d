package io.redquake.reports.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.redquake.reports.Reports;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Fact;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.HdrHistogram.HistogramLogProcessor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class RunDirectoryTest {
  @TempDir Path directory;

  private void edit(String file, UnaryOperator<String> change) throws IOException {
    Files.writeString(
        directory.resolve(file), change.apply(Files.readString(directory.resolve(file))));
  }

  @Test
  void buildingAgainGivesTheSameBytes() throws IOException {
    new SimulatedRun()
        .fault("pause", 3_000, 4_000)
        .serverStall(3_000, 4_000)
        .serverSamples()
        .result(directory);
    List<String> files =
        List.of(RunFiles.RESULT, RunFiles.REPORT, RunFiles.JUNIT, RunFiles.SUMMARY);
    List<String> first = new ArrayList<>();
    for (String file : files) {
      first.add(Files.readString(directory.resolve(file)));
      Files.delete(directory.resolve(file));
    }

    Reports.build(directory);

    for (int i = 0; i < files.size(); i++) {
      assertThat(Files.readString(directory.resolve(files.get(i)))).isEqualTo(first.get(i));
    }
  }

  @Test
  void hdrHistogramsOwnProcessorGetsTheSamePercentiles() throws IOException, InterruptedException {
    JsonNode latency =
        new SimulatedRun().serverStall(3_000, 4_000).result(directory).get("latencyMicros");
    String log = directory.resolve(RunFiles.HISTOGRAMS).toString();
    String out = directory.resolve("processed").toString();

    Thread processor =
        new HistogramLogProcessor(
            new String[] {"-i", log, "-o", out, "-csv", "-outputValueUnitRatio", "1000"});
    processor.start();
    processor.join();

    // Its last line has the totals: count, p50, p90, p99, p99.9, p99.99 and the maximum.
    String[] totals = Files.readAllLines(Path.of(out)).getLast().split(",", -1);
    assertThat(totals[5]).isEqualTo("10000");
    Map.of("p50", 6, "p99", 8, "p999", 9, "max", 11)
        .forEach((name, column) ->
            assertThat(Double.parseDouble(totals[column]))
                .as(name)
                .isCloseTo(latency.get(name).asDouble(), within(0.001)));
  }

  @Test
  void filesCutOffAtAnyByteStillOpen() throws IOException {
    new SimulatedRun()
        .with(run -> run.durationMillis = 1_000)
        .with(run -> run.end = null)
        .add(new Fact.Note("zwölf €"))
        .write(directory);

    for (String name : List.of(RunFiles.EVENTS, RunFiles.HISTOGRAMS)) {
      Path file = directory.resolve(name);
      byte[] whole = Files.readAllBytes(file);
      for (int lost = 0; lost < whole.length / 3; lost += lost < 60 ? 1 : 37) {
        Files.write(file, Arrays.copyOf(whole, whole.length - lost));
        Run run = RunReader.read(directory);
        assertThat(run.slices()).hasSizeBetween(1, 5);
        assertThat(run.slices())
            .allMatch(slice -> slice.latency().count() == slice.counts().scheduled());
      }
      assertThat(SimulatedRun.build(directory).get("verdict").asString()).isEqualTo("inconclusive");
      Files.write(file, whole);
    }
  }

  @Test
  void lineEndingsChangedByACheckoutMakeNoDifference() throws IOException {
    JsonNode before = new SimulatedRun().result(directory);

    edit(RunFiles.EVENTS, text -> text.replace("\n", "\r\n"));
    edit(RunFiles.HISTOGRAMS, text -> text.replace("\n", "\r\n"));

    assertThat(SimulatedRun.build(directory)).isEqualTo(before);
  }

  @Test
  void factsAndFieldsOfALaterVersionAreSkipped() throws IOException {
    JsonNode before = new SimulatedRun().result(directory);

    edit(
        RunFiles.EVENTS,
        text ->
            text.replace(
                "{\"type\":\"end\"", "{\"type\":\"new\",\"a\":[1]}\n{\"type\":\"end\",\"b\":2"));

    assertThat(SimulatedRun.build(directory)).isEqualTo(before);
  }

  @Test
  void damageInTheMiddleIsNamed() throws IOException {
    new SimulatedRun().write(directory);
    edit(RunFiles.EVENTS, text -> text.replaceFirst("\"measuring\",", "\"measuring\",,"));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reports.build(directory))
        .withMessageContaining("events.jsonl is damaged at line 4");
  }

  @Test
  void aCompletedRunWithPartOfItsHistogramsIsRefused() throws IOException {
    new SimulatedRun().write(directory);
    edit(RunFiles.HISTOGRAMS, text -> text.substring(0, text.length() / 2));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reports.build(directory))
        .withMessageContaining("lacks part of a run");
  }

  @Test
  void aLaterFormatAndAFolderWithoutARunAreRefused() throws IOException {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reports.build(directory))
        .withMessageContaining("is not a run directory");

    new SimulatedRun().write(directory);
    edit(RunFiles.EVENTS, text -> text.replace("{\"format\":1}", "{\"format\":2}"));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Reports.build(directory))
        .withMessageContaining("needs a newer Redquake");
  }

  @Test
  void aRunIsNeverOverwritten() throws IOException {
    new SimulatedRun().write(directory);
    String events = Files.readString(directory.resolve(RunFiles.EVENTS));

    assertThatThrownBy(() -> new SimulatedRun().with(run -> run.seed = 2).write(directory))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(directory.resolve(RunFiles.EVENTS)).hasContent(events);
  }
}

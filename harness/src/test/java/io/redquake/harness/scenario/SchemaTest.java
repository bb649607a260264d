package io.redquake.harness.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.redquake.harness.Cli;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import io.redquake.workloads.BundledScenarios;
import io.redquake.workloads.settings.UsageException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The schema against the reader, and the manual against both. */
class SchemaTest {
  private static final Path ROOT = Programs.projectRoot();
  private static final Path DOCS = ROOT.resolve("docs");
  private static final String TEXT = Cli.execute("schema").expectExit(0).output();
  private static final JsonNode TREE = RunFiles.JSON.readTree(TEXT);
  private static final Schema SCHEMA =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(TEXT);

  /** A workload's parameters are left to its own page, and so are a fault's. */
  private static final List<String> PAGES = List.of("scenarios.md", "drivers.md", "topologies.md");

  @Test
  void theCommittedSchemaIsCurrent() {
    assertThat(RunFiles.JSON.readTree(DOCS.resolve("scenario.schema.json")).equals(TREE))
        .withFailMessage("A key has changed. Run: ./redquake schema > docs/scenario.schema.json")
        .isTrue();
  }

  @ParameterizedTest
  @MethodSource("bundled")
  void aBundledScenarioFitsAsTypedAndAsResolved(String name) {
    assertFits(BundledScenarios.text(name));
    assertFits(Draft.bundled(name).read().resolvedYaml());
  }

  @ParameterizedTest
  @MethodSource("io.redquake.harness.scenario.DocumentedScenario#all")
  void aScenarioInTheManualIsValid(DocumentedScenario example, @TempDir Path folder) {
    assertFits(example.yaml());
    // The reader would look for an installation of ChaosBlade.
    if (!example.yaml().contains("kind: chaosblade")) {
      Path file = example.writeTo(folder, example.yaml());
      assertFits(Draft.load(file.toString()).read().resolvedYaml());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{target: reference, workloads: cache, faults: reset, thresholds: p99 < 1s}",
        "{load: {driver: jedis}, expect: , workloads: [cache, {use: stock}], faults: []}",
        "load: {driver: {io-uring: no}, stages: [{to: 10k, for: 1s}]}",
        "workloads: {name: mine, commands: [GET k], preload: [SET k 1]}",
        "faults: [{kind: random, of: [reset, {kind: latency, delay: 1ms}]}]"
      })
  void shortFormsFit(String yaml) {
    assertThat(read(yaml)).isNotNull();
    assertFits(yaml);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lod: {rate: 1}",
        "load: {conections: 1}",
        "load: {rate: [1]}",
        "load: {driver: jedi}",
        "load: {driver: {use: lettuce, pool-size: 8}}",
        "load: {driver: {pool-size: 8}}",
        "load: {stages: [{rate: 1}]}",
        "workloads: [cach]",
        "workloads: [{use: cache, key: 10}]",
        "workloads: [{name: mine, commands: [GET k], transactions: yes}]",
        "faults: [{kind: latency}]",
        "faults: [{at: 1s}]",
        "faults: [{kind: kill, delay: 1ms}]",
        "faults: [{kind: random, of: [{kind: reset, shar: 1}]}]",
        "thresholds: [{require: p99 < 1s, durin: steady}]"
      })
  void theSchemaRejectsWhatTheReaderRejects(String yaml) {
    assertThatThrownBy(() -> read(yaml)).isInstanceOf(UsageException.class);
    assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).isNotEmpty();
  }

  @Test
  void theManualHasEveryKeyAndEveryFlagOfRun() {
    String manual =
        String.join(
            "", PAGES.stream().map(DOCS::resolve).filter(Files::exists).map(Cli::read).toList());
    Stream<String> keys =
        Stream.of(
                TREE.get("properties"),
                TREE.at("/definitions/stages"),
                TREE.at("/definitions/thresholds"))
            .flatMap(part -> part.findValues("properties").stream())
            .flatMap(properties -> properties.propertyNames().stream());
    Stream<String> flags =
        Pattern.compile("--[a-z-]+")
            .matcher(Cli.execute("run", "--help").output())
            .results()
            .map(flag -> flag.group());

    assertThat(
            Stream.of(TREE.get("properties").propertyNames().stream(), keys, flags).flatMap(s -> s))
        .hasSizeGreaterThan(60)
        .filteredOn(name -> !Pattern.compile("[`.]" + name + "[` :=.]").matcher(manual).find())
        .as("keys and flags that none of %s names", PAGES)
        .isEmpty();
  }

  static List<String> bundled() {
    return BundledScenarios.names();
  }

  private static Scenario read(String yaml) {
    return Draft.parse(yaml.getBytes(UTF_8), "example", "example", ROOT).read();
  }

  private static void assertFits(String yaml) {
    assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).as(yaml).isEmpty();
  }
}

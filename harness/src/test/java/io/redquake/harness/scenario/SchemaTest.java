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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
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
  private static final Pattern YAML_BLOCK = Pattern.compile("(?ms)^```ya?ml\\n(.*?)^```");
  private static final Pattern TOP_LEVEL_KEY = Pattern.compile("(?m)^([\\w-]+):");

  /** Any one of these shows that a block of YAML is for another program. */
  private static final Set<String> FOREIGN_KEYS =
      Set.of("apiVersion", "jobs", "include", "steps", "on", "runs", "stages", "services");

  /** A workload's parameters are left to its own page, and so are a fault's. */
  private static final List<String> PAGES = List.of("scenarios.md", "drivers.md", "topologies.md");

  record Example(String yaml, Path folder) {}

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
  @MethodSource("documented")
  void aScenarioInTheManualIsValid(Example example) {
    assertFits(example.yaml());
    assertFits(read(example.yaml(), example.folder()).resolvedYaml());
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
    assertThat(read(yaml, ROOT)).isNotNull();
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
    assertThatThrownBy(() -> read(yaml, ROOT)).isInstanceOf(UsageException.class);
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
        .isEmpty();
  }

  static List<String> bundled() {
    return BundledScenarios.names();
  }

  static List<Named<Example>> documented() throws IOException {
    try (Stream<Path> docs = Files.list(DOCS)) {
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted())
          .filter(page -> page.toString().endsWith(".md") && Files.exists(page))
          .flatMap(SchemaTest::examples)
          .toList();
    }
  }

  private static Stream<Named<Example>> examples(Path page) {
    String text = Cli.read(page);
    return YAML_BLOCK
        .matcher(text)
        .results()
        .filter(block -> isScenario(block.group(1)))
        .map(block ->
            Named.of(
                page.getFileName() + ":" + text.substring(0, block.start(1)).lines().count(),
                new Example(block.group(1), page.getParent())));
  }

  private static boolean isScenario(String yaml) {
    List<String> keys = TOP_LEVEL_KEY.matcher(yaml).results().map(key -> key.group(1)).toList();
    return keys.stream().anyMatch(TREE.get("properties")::has)
        && keys.stream().noneMatch(FOREIGN_KEYS::contains);
  }

  private static Scenario read(String yaml, Path folder) {
    return Draft.parse(yaml.getBytes(UTF_8), "example", "example", folder).read();
  }

  private static void assertFits(String yaml) {
    assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).as(yaml).isEmpty();
  }
}

package io.redquake.harness.scenario;

import static io.redquake.harness.Cli.flags;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.reports.facts.Threshold;
import io.redquake.workloads.BundledScenarios;
import io.redquake.workloads.settings.Units;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScenarioTest {
  private static final String CLEAN =
      """
      name: café
      seed: 7
      target: {use: reference, config: {appendonly: yes, save: ""}}
      load:
        rate: 10000
        duration: 1500ms
      workloads:
        - {use: cache, value-size: 1024}
      expect: {lost-writes: any}
      thresholds:
        - p99 < 5ms
        - {require: errors < 1%, of: cache}
      """;

  @TempDir Path scratch;

  static List<String> bundled() {
    return BundledScenarios.names();
  }

  @ParameterizedTest
  @MethodSource("bundled")
  void aResolvedScenarioReadsBackAsItself(String name) throws IOException {
    String resolved = Cli.execute("validate", "--print", name).expectExit(0).output();

    assertThat(resolve(resolved.getBytes(UTF_8))).isEqualTo(resolved);
  }

  @Test
  void aFileAsPeopleSaveAndTypeItMeansTheSame() throws IOException {
    String clean = resolve(CLEAN.getBytes(UTF_8));
    String typed =
        CLEAN
                .replace("rate: 10000", "Rate: 10k")
                .replace("1500ms", "1.5 s")
                .replace("use: cache, value-size: 1024", "use: Cache, value_size: 1KB")
                .replace("any", "ANY")
            + "faults:\n  # - {kind: kill, at: 1s}\n---\n";

    assertThat(resolve(typed.getBytes(UTF_8))).isEqualTo(clean);
    assertThat(resolve(("\ufeff" + CLEAN.replace("\n", "\r\n")).getBytes(UTF_8))).isEqualTo(clean);
    assertThat(resolve(CLEAN.getBytes(UTF_16))).isEqualTo(clean);
    assertThat(validate(CLEAN.getBytes(ISO_8859_1)).expectExit(2).output()).contains("UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          load:~  rate: 5~  conections: 5                  | 3 | did you mean 'connections'?
          name: a~worklods:~  - cache                      | 2 | did you mean 'workloads'?
          workloads:~  - use: cahce                        | 2 | did you mean 'cache'?
          workloads:~  - {use: cache, kyes: 5}             | 2 | did you mean 'keys'?
          faults:~  - {kind: latency, at: 1s, for: 1s, dealy: 1ms} | 2 | did you mean 'delay'?
          load:~  duration: 30                             | 2 | a duration with a unit
          load:~  rate: 1,500                              | 2 | comma
          load:~  connections: 1.5                         | 2 | whole number
          load:~  connections: 10m                         | 2 | from 1 to 100000
          load:~  rate: 5~  rate: 6                        | 3 | given twice
          load:~  rate: 5~  Rate: 6                        | 3 | given twice
          load:~  rate: 5~  stages: [{rate: 1, for: 1s}]   | 2 | not both
          load: {duration: 5s, stages: [{to: 9, for: 1s}]} | 1 | stages last 1s
          workloads: {use: cache, value-size: 1GB}         | 1 | to 104857600
          workloads: {use: register, keys: 11M}            | 1 | to 10000000
          load: {connections: 100k, pipeline: 101}         | 1 | 10 million at most
          load: {duration: 8d}                             | 1 | to 7d
          faults: [{kind: pause, at: 8s, for: 3s}]         | 1 | past the end
          faults:~  - {kind: kill, at: 1m}                 | 2 | 10s
          thresholds:~  - p99 < 5                          | 2 | unit
          thresholds:~  - p99 < 5ms of cach                | 2 | cache.get
          name: a~---~name: b                              | 3 | second YAML document
          name: [a~seed: 1                                 | 2 | not valid YAML
          """)
  void aMistakeIsOneMessageWithFileAndLine(String yaml, int line, String message)
      throws IOException {
    String output = validate(yaml.replace('~', '\n').getBytes(UTF_8)).expectExit(2).output();

    assertThat(output).hasLineCount(1).contains("my scenario.yaml:" + line + ": ", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          target: {use: reference, password:hunter2}                          | space after the colon
          target: {redis://:hunter2@localhost}                                | space after the colon
          target: {config: {requirepass: *hunter2}}                           | begins with *
          target: {config: {requirepass: !hunter2 }}                          | begins with !
          compare: {variants: {name: a, set: {target.config.user: b >hunter2}}} | its password
          """)
  void aPasswordThatYamlMisreadsIsNotShown(String yaml, String message) throws IOException {
    assertThat(validate(yaml.getBytes(UTF_8)).expectExit(2).output())
        .contains(message)
        .doesNotContain("hunter2");
  }

  @Test
  void everySectionTakesOtherCasesSpellingsAndNames() throws IOException {
    Files.writeString(scratch.resolve("größe 1.lua"), "\ufeffreturn\r\n1\r\n");
    String typed =
        """
        Name:
        SEED: 1_0
        Target: Reference
        LOAD: {Rate: 10_000, Duration: 1.5S, Arrivals: Poisson}
        Faults: [{Kind: Latency, For: 1s, Delay: 5MS}]
        Workloads:
          - {Use: CACHE, Preload: No, Keys: 10K}
          - {Name: größe, Exclusive: YES, Script: größe 1.lua}
        """;
    String clean =
        """
        name: my scenario
        seed: 10
        load: {rate: 10000, duration: 1500ms, arrivals: poisson}
        faults: [{kind: latency, for: 1s, delay: 5ms}]
        workloads:
          - {use: cache, preload: false, keys: 10000}
          - {name: größe, exclusive: true, script: {source: "return\\n1\\n"}}
        """;

    assertThat(resolve(typed.getBytes(UTF_8)).lines())
        .containsExactlyInAnyOrderElementsOf(resolve(clean.getBytes(UTF_8)).lines().toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"250us", "1.5S", "1_500 ms", "2min", "1h", "1d", "1e3ms"})
  void aThresholdTakesADurationAsEveryOtherKeyDoes(String duration) {
    assertThat(Threshold.parse("recovery < " + duration).requirement().limit())
        .isEqualTo((double) Units.duration(duration).toNanos());
  }

  @Test
  void anAliasBombAndDeepNestingAreRefused() throws IOException {
    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int level = 1; level < 40; level++) {
      bomb.append("a%1$d: &a%1$d [*a%2$d, *a%2$d]\n".formatted(level, level - 1));
    }

    assertThat(validate(bomb.toString().getBytes(UTF_8)).output()).contains("aliases included");
    String longText = "a: &a " + "x".repeat(1 << 20) + "\nb: [" + "*a, ".repeat(1_000) + "]";
    assertThat(validate(longText.getBytes(UTF_8)).output()).contains("aliases included");
    assertThat(validate("[".repeat(100_000).getBytes(UTF_8)).output()).contains("nested");
    assertThat(validate(new byte[3 << 20]).output()).contains("2 MB");
  }

  @Test
  void flagsOverrideTheScenario() throws IOException {
    String resolved =
        resolve(
            CLEAN.getBytes(UTF_8),
            flags("--rate 5 --keys 77 --workload cache --config maxmemory=1gb"),
            flags("--set workloads.cache.distribution=zipf --target process:redis-server"),
            List.of("--threshold", "p99<9ms"));

    assertThat(resolved)
        .contains("rate: 5\n", "keys: 77", "value-size: 1024", "distribution: zipf")
        .contains("use: process:redis-server", "appendonly: yes", "maxmemory: 1gb")
        .contains("p99<9ms", "errors < 1% of cache")
        .doesNotContain("5ms");
  }

  @Test
  void aRateInThePlaceOfStagesKeepsTheirLength() throws IOException {
    byte[] ramp = "load: {stages: [{to: 100, for: 1m}, {rate: 100, for: 30s}]}".getBytes(UTF_8);

    assertThat(resolve(ramp, "--rate", 5)).contains("duration: 90s").doesNotContain("stages");
    assertThat(resolve(ramp, "--rate", 5, "--duration", "3s")).contains("duration: 3s");
  }

  @Test
  void aBadFlagIsNamed() {
    assertThat(Cli.execute("run", "--duration", "5").expectExit(2).output()).contains("--duration");
    assertThat(Cli.execute("run", "--set", "load.rte=5").expectExit(2).output())
        .contains("--set load.rte", "did you mean 'rate'?");
    assertThat(Cli.execute("run", "--password=hunter2").expectExit(2).output())
        .doesNotContain("hunter2");
    assertThat(Cli.execute("run", "tuor").expectExit(2).output()).contains("did you mean 'tour'?");
  }

  @Property(seed = "4", tries = 300)
  void aDamagedScenarioIsReadOrRefusedWithItsLine(@ForAll long seed) {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder(BundledScenarios.text("tour"));
    int at = random.nextInt(text.length());
    String junk = " \n\t:-{}[],#&*!'\"%09x";
    text.replace(at, at + random.nextInt(4), "" + junk.charAt(random.nextInt(junk.length())));
    try {
      Draft draft = Draft.parse(text.toString().getBytes(UTF_8), "damaged", "x", Path.of(""));
      assertThat(draft.read().workloads()).isNotEmpty();
    } catch (UsageException e) {
      assertThat(e).hasMessageMatching("(?s)damaged:[0-9]+: .+");
    }
  }

  private String resolve(byte[] file, Object... flags) throws IOException {
    return validate(file, flags).expectExit(0).output();
  }

  private Cli.Result validate(byte[] file, Object... flags) throws IOException {
    Path path = Files.write(scratch.resolve("my scenario.yaml"), file);
    return Cli.execute(
        Stream.concat(Stream.of("validate", "--print", path), Stream.of(flags)).toArray());
  }
}

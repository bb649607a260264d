package io.redquake.harness.cli;

import io.redquake.harness.run.RunOptions;
import io.redquake.harness.scenario.Draft;
import io.redquake.reports.facts.Plan;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that override a scenario. Their values are read as the scenario's own would be. */
final class ScenarioFlags {
  private static final Pattern SHARD = Pattern.compile("([0-9]{1,4})/([0-9]{1,4})");

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      split = ",",
      completionCandidates = Candidates.Workloads.class,
      description = "The workloads to run (default: cache).")
  List<String> workloads = new ArrayList<>();

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Operations a second in total. Without it: full speed, service time only.")
  @Nullable String rate;

  @Option(names = "--connections", paramLabel = "N", description = "Default: 50.")
  @Nullable String connections;

  @Option(
      names = "--pipeline",
      paramLabel = "N",
      description = "The most operations in flight on one connection (default: 1).")
  @Nullable String pipeline;

  @Option(names = "--threads", paramLabel = "N", description = "Load threads (default: 1).")
  @Nullable String threads;

  @Option(names = "--duration", paramLabel = "TIME", description = "Measured (default: 10s).")
  @Nullable String duration;

  @Option(names = "--warmup", paramLabel = "TIME", description = "Not measured (default: 2s).")
  @Nullable String warmup;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "For a reply, and for a free place (default: 5s).")
  @Nullable String timeout;

  @Option(names = "--keys", paramLabel = "N", description = "For cache: 100000 by default.")
  @Nullable String keys;

  @Option(names = "--value-size", paramLabel = "SIZE", description = "For cache: 32 by default.")
  @Nullable String valueSize;

  @Option(names = "--driver", paramLabel = "NAME", description = "native, jedis or lettuce.")
  @Nullable String driver;

  @Option(names = "--seed", paramLabel = "N", description = "Default: random, and recorded.")
  @Nullable String seed;

  @Option(
      names = "--threshold",
      paramLabel = "RULE",
      description = "Such as 'p99 < 5ms' or 'errors < 1%%'. Repeatable.")
  List<String> thresholds = new ArrayList<>();

  @Option(
      names = "--baseline",
      paramLabel = "DIR",
      description = "An earlier run that this one must not fall behind.")
  @Nullable Path baseline;

  @Option(names = "--shard", paramLabel = "I/N", description = "Be generator I of N, from 1.")
  @Nullable String shard;

  @Option(
      names = "--start-at",
      paramLabel = "TIME",
      description = "When to begin the warm-up: 2030-01-31T12:00:00Z, or Unix seconds.")
  @Nullable String startAt;

  @Option(
      names = "--allow-disruption",
      description = "Permit what may harm the other users of a server given by its URI.")
  boolean allowDisruption;

  @Option(
      names = "--key-prefix",
      paramLabel = "TEXT",
      description = "Begins every key, before the run's id (default: rq:).")
  @Nullable String keyPrefix;

  @Option(
      names = "--config",
      paramLabel = "KEY=VALUE",
      description = "A setting of a server that Redquake starts. Repeatable.")
  List<String> config = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "PATH=VALUE",
      description = "Any scenario value, such as workloads.cache.distribution=zipf. Repeatable.")
  List<String> assignments = new ArrayList<>();

  /** The named scenario, or the defaults, with these flags applied. */
  Draft draft(@Nullable String scenario) {
    Draft draft = scenario == null ? Draft.empty() : Draft.load(scenario);
    if (!workloads.isEmpty()) {
      draft = draft.withWorkloads("--workload", workloads);
    }
    for (Map.Entry<String, @Nullable String> flag : byPath().entrySet()) {
      String path = flag.getKey();
      if (flag.getValue() != null) {
        String name = path.replaceFirst("^load\\.", "").replaceFirst("\\..*", "");
        draft = draft.with(path, Node.of("--" + name, flag.getValue()));
      }
    }
    if (shard != null && startAt != null) {
      // All generators must draw the same random faults.
      draft = draft.withDefault("seed", Node.of("--start-at", instant(startAt).getEpochSecond()));
    }
    if (keys != null) {
      draft = draft.withWorkloadParameter("keys", Node.of("--keys", keys));
    }
    if (valueSize != null) {
      draft = draft.withWorkloadParameter("value-size", Node.of("--value-size", valueSize));
    }
    for (String setting : config) {
      String[] sides = setting.split("=", 2);
      if (sides.length < 2) {
        throw new UsageException("--config: expected KEY=VALUE, such as appendonly=yes");
      }
      draft = draft.with("target.config." + sides[0], Node.of("--config", sides[1]));
    }
    for (String assignment : assignments) {
      draft = draft.set("--set", assignment);
    }
    return draft.withThresholds(
        thresholds.stream().map(rule -> Node.of("--threshold", rule)).toList());
  }

  /** The draft with another target, if one is given. */
  static Draft withTarget(Draft draft, @Nullable String target) {
    return target == null ? draft : draft.with("target.use", Node.of("--target", target));
  }

  RunOptions options() {
    return new RunOptions(
        allowDisruption,
        shard == null ? null : shard(shard),
        startAt == null ? null : instant(startAt));
  }

  private Map<String, @Nullable String> byPath() {
    Map<String, @Nullable String> flags = new LinkedHashMap<>();
    flags.put("load.rate", rate);
    flags.put("load.connections", connections);
    flags.put("load.pipeline", pipeline);
    flags.put("load.threads", threads);
    flags.put("load.duration", duration);
    flags.put("load.warmup", warmup);
    flags.put("load.timeout", timeout);
    flags.put("load.driver.use", driver);
    flags.put("seed", seed);
    flags.put("key-prefix", keyPrefix);
    flags.put("baseline.run", baseline == null ? null : baseline.toAbsolutePath().toString());
    return flags;
  }

  private static Plan.Shard shard(String text) {
    Matcher parts = SHARD.matcher(text);
    if (parts.matches()) {
      int number = Integer.parseInt(parts.group(1));
      int count = Integer.parseInt(parts.group(2));
      if (number >= 1 && number <= count) {
        return new Plan.Shard(number, count);
      }
    }
    throw new UsageException("--shard must be I/N with I from 1 to N, not '" + text + "'");
  }

  private static Instant instant(String text) {
    try {
      return text.matches("[0-9]{1,11}")
          ? Instant.ofEpochSecond(Long.parseLong(text))
          : OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException e) {
      throw new UsageException(
          "--start-at must be a time with its zone, such as 2030-01-31T12:00:00Z, or Unix seconds;"
              + " not '"
              + text
              + "'");
    }
  }
}

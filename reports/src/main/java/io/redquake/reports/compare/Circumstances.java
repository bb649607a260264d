package io.redquake.reports.compare;

import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Wording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What a run's figures depend on: its work, the generator's machine, and the server. */
public record Circumstances(
    Map<String, String> scenario, Map<String, String> host, Map<String, String> server) {

  private static final List<String> WORK = List.of("workloads", "faults");
  private static final int MOST_NAMED = 6;

  public static Circumstances of(Run run) throws IOException {
    Plan plan = run.plan();
    Map<String, String> scenario = new LinkedHashMap<>();
    scenario.put("load", Wording.load(plan.load()));
    scenario.put("driver", plan.load().driver());
    scenario.put("threads", String.valueOf(plan.load().threads()));
    scenario.put("warm-up", Show.millis(plan.load().warmupMillis()));
    Path file = run.directory().resolve(RunFiles.SCENARIO);
    try {
      JsonNode text = YAMLMapper.shared().readTree(Files.readAllBytes(file));
      WORK.forEach(key -> flatten(key, text.path(key), scenario));
    } catch (JacksonException e) {
      throw new IllegalArgumentException(file + " is not YAML", e);
    }
    Map<String, String> server = new LinkedHashMap<>();
    server.put("target", plan.target());
    server.put("server", run.serverName());
    run.last(Fact.Server.class).ifPresent(found -> server.putAll(found.settings()));
    return new Circumstances(scenario, host(plan), server);
  }

  /** The generator's machine and versions, for people to read. */
  public static Map<String, String> host(Plan plan) {
    Map<String, String> host = new LinkedHashMap<>();
    host.put("host", plan.host().name());
    host.put("system", plan.host().os());
    host.put("processor", Objects.requireNonNullElse(plan.host().cpu(), Show.MISSING));
    host.put("cores", String.valueOf(plan.host().cores()));
    host.put("memory", Show.bytes(plan.host().memoryBytes()));
    host.put("Java", plan.host().java());
    host.put("Redquake", plan.version());
    return host;
  }

  private static void flatten(String path, JsonNode node, Map<String, String> into) {
    if (node.isObject()) {
      node.properties().forEach(e -> flatten(path + "." + e.getKey(), e.getValue(), into));
    } else if (node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        flatten(path + "." + i, node.get(i), into);
      }
    } else if (!node.isMissingNode()) {
      into.put(path, node.asString());
    }
  }

  /** Sentences that point out where the scenarios and the hosts of some runs differ. */
  public static List<String> warnings(List<Circumstances> runs) {
    return Stream.of(
            warning("The scenarios differ", runs, Circumstances::scenario),
            warning("The hosts differ", runs, Circumstances::host))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<String> warning(
      String opening, List<Circumstances> runs, Function<Circumstances, Map<String, String>> part) {
    List<Map.Entry<String, List<String>>> differing =
        sideBySide(runs, part).entrySet().stream()
            .filter(row -> row.getValue().stream().distinct().count() > 1)
            .toList();
    String named =
        differing.stream()
            .limit(MOST_NAMED)
            .map(row -> row.getKey() + " (" + String.join(" against ", row.getValue()) + ")")
            .collect(Collectors.joining("; "));
    String more =
        differing.size() > MOST_NAMED ? "; and " + (differing.size() - MOST_NAMED) + " more" : "";
    return differing.isEmpty()
        ? Optional.empty()
        : Optional.of(opening + " in " + named + more + ".");
  }

  /** Each name with its value in each run. */
  public static Map<String, List<String>> sideBySide(
      List<Circumstances> runs, Function<Circumstances, Map<String, String>> part) {
    Map<String, List<String>> rows = new LinkedHashMap<>();
    for (Circumstances run : runs) {
      for (String name : part.apply(run).keySet()) {
        rows.computeIfAbsent(
            name,
            key -> runs.stream().map(r -> part.apply(r).getOrDefault(key, Show.MISSING)).toList());
      }
    }
    return rows;
  }
}

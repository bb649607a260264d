package io.redquake.harness.checks;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.server.EmbeddedServer;
import io.redquake.server.config.Config;
import io.redquake.server.planted.Bug;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Every planted bug against the workloads that must catch it. By default a bug's workloads share
 * one short run in which it strikes often. With {@code -Dredquake.campaign=NAMES} (or {@code all})
 * each has a 5 s run of its own, and the bug strikes at its default rate or, for the rare ones,
 * once in 10,000 chances.
 */
class PlantedBugTest {
  private static final String CAMPAIGN = System.getProperty("redquake.campaign", "");
  private static final String TABLE_START = "| Bug | What the server does |";
  private static final Set<Bug> RARE =
      Set.of(Bug.LOST_WRITE, Bug.DOUBLED_WRITE, Bug.STALE_READ, Bug.SWAPPED_REPLY);
  private static final Set<Bug> NEED_RESTART =
      Set.of(Bug.UNLOGGED_WRITE, Bug.TORN_LOG, Bug.EMPTY_AFTER_START);

  @TempDir Path scratch;

  static Stream<Bug> bugs() {
    return Stream.of(Bug.values()).filter(bug -> bug != Bug.NONE);
  }

  static List<String> catchers(Bug bug) {
    return flags(
        switch (bug) {
          case NONE -> "";
          case LOST_WRITE -> "register counter batch transfer list-append stock queue leaderboard";
          case DOUBLED_WRITE -> "counter batch transfer list-append stock queue leaderboard";
          case UNLOGGED_WRITE -> "batch transfer list-append stock";
          case TORN_LOG -> "transfer list-append";
          case EMPTY_AFTER_START, SWAPPED_REPLY, CORRUPT_VALUE -> "cache register";
          case STALE_READ -> "register counter";
          case TORN_READ -> "transfer";
          case FORKED_LIST -> "list-append";
          case REORDERED_PIPELINE -> "batch";
          case WITHHELD_REPLY -> "register";
          case LOST_MOVE_REPLY -> "queue";
          case WATCH_NOT_ATOMIC, EMPTYING_UNNOTICED -> "optimistic";
          case IGNORED_NX -> "lock";
          case SKIPPED_EXPIRE -> "rate-limit";
          case EARLY_EXPIRY, LATE_EXPIRY -> "expiry";
          case SCAN_SKIPS -> "bigkey";
        });
  }

  @ParameterizedTest
  @MethodSource("bugs")
  void isCaughtWithAWitness(Bug bug) throws IOException {
    if (CAMPAIGN.isEmpty()) {
      // A swap must not come in the first try of each operation, which would end the run there.
      double rate =
          bug == Bug.WITHHELD_REPLY ? bug.defaultRate() : Math.max(0.02, bug.defaultRate());
      // Many workloads share those runs, and a write that is soon overwritten leaves no trace.
      boolean needsMany = bug == Bug.LOST_WRITE || bug == Bug.DOUBLED_WRITE;
      assertCaught(
          bug,
          rate,
          catchers(bug),
          NEED_RESTART.contains(bug) || needsMany
              ? "--duration 2s --rate " + (needsMany ? 12_000 : 6_000)
              : bug == Bug.WITHHELD_REPLY
                  ? "--rate 6000 --duration 1s"
                  : "--rate 12000 --duration 500ms");
    } else if (CAMPAIGN.equals("all")
        || List.of(CAMPAIGN.split(",", -1)).contains(Config.spell(bug))) {
      for (String workload : catchers(bug)) {
        assertCaught(
            bug,
            RARE.contains(bug) ? 0.0001 : bug.defaultRate(),
            List.of(workload),
            "--duration 5s");
      }
    }
  }

  /** {@code -Dredquake.update} writes the table. */
  @Test
  void theDocsHaveTheTable() throws IOException {
    StringBuilder table =
        new StringBuilder(TABLE_START + " Default rate | Caught by |\n| --- | --- | --- | --- |\n");
    bugs()
        .forEach(bug ->
            table.append(
                "| `%s` | %s | %s | `%s` |\n"
                    .formatted(
                        Config.spell(bug),
                        bug.description(),
                        bug.defaultRate(),
                        String.join("`, `", catchers(bug)))));
    Path page = Programs.projectRoot().resolve("docs/checks.md");
    if (System.getProperty("redquake.update") != null) {
      Files.writeString(
          page,
          Files.readString(page)
              .replaceFirst(Pattern.quote(TABLE_START) + ".*\n(\\|.*\n)*", table.toString()));
    }
    assertThat(Files.readString(page)).contains(table);
  }

  private void assertCaught(Bug bug, double rate, List<String> workloads, String load)
      throws IOException {
    Cli.Result result =
        run(bug, rate, workloads, flags(load + " --warmup 0s --seed 1")).expectExit(3);
    List<JsonNode> checks = result.json().get("checks").valueStream().toList();
    assertThat(checks).hasSameSizeAs(workloads);
    for (JsonNode check : checks) {
      assertThat(check.get("outcome").asString()).as(result.output()).isEqualTo("invalid");
      assertThat(check.get("witness").size()).isBetween(1, 8);
      if (bug == Bug.REORDERED_PIPELINE) {
        assertThat(check.get("explanation").asString()).doesNotContain(" lost");
      }
      if (!CAMPAIGN.isEmpty()) {
        System.out.printf("%s at %s: %s%n", bug, rate, check);
      }
    }
  }

  private Cli.Result run(Bug bug, double rate, List<String> workloads, List<String> load)
      throws IOException {
    String yaml =
        "workloads: [%s]\n"
            .formatted(
                workloads.stream()
                    .map(workload -> entry(workload, bug))
                    .collect(Collectors.joining(", ")));
    Path scenario = Files.createTempFile(scratch, "bug", ".yaml");
    if (NEED_RESTART.contains(bug)) {
      Files.writeString(scenario, yaml + "faults: [{kind: kill, at: 1s, for: 1ms}]\n");
      return Cli.run(
          scratch,
          scenario,
          load,
          "--config",
          "planted-bug=" + Config.spell(bug),
          "--config",
          "planted-bug-rate=" + rate);
    }
    // A withheld reply shows only on a quiet connection, and once it has timed out.
    Files.writeString(
        scenario,
        yaml + (bug == Bug.WITHHELD_REPLY ? "load: {timeout: 1500ms}\n" : "load: {pipeline: 4}\n"));
    try (EmbeddedServer server =
        EmbeddedServer.start("--planted-bug", Config.spell(bug), "--planted-bug-rate", "" + rate)) {
      return Cli.run(scratch, scenario, load, "--target", server.uri(), "--allow-disruption");
    }
  }

  /** A short run needs few keys, so that operations meet. */
  private static String entry(String workload, Bug bug) {
    String parameters =
        switch (CAMPAIGN.isEmpty() ? workload : "") {
          case "cache" -> ", keys: 100";
          case "register", "counter" -> ", keys: 30";
          case "optimistic" ->
              ", pairs: 1" + (bug == Bug.WATCH_NOT_ATOMIC ? ", mix: {update: 1}" : "");
          case "lock" -> ", locks: 1";
          case "bigkey" -> ", elements: 200, string-size: 1KB";
          default -> "";
        };
    return "{use: " + workload + parameters + "}";
  }
}

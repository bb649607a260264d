package io.redquake.harness.run;

import com.sun.management.OperatingSystemMXBean;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.scenario.Scenario;
import io.redquake.reports.facts.Plan;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes a run for its directory. */
public final class PlanFacts {
  private PlanFacts() {}

  public static String version() {
    return Objects.requireNonNullElse(
        PlanFacts.class.getPackage().getImplementationVersion(), "development");
  }

  static Plan of(
      Scenario scenario, RunOptions options, List<Plan.Operation> operations, RunFolder folder) {
    checkThresholds(scenario, operations);
    LoadPlan load = scenario.load();
    return new Plan(
        scenario.name(),
        scenario.seed(),
        version(),
        "redquake run "
            + shellWord(folder.scenarioFile().toString())
            + (options.allowDisruption() ? " --allow-disruption" : ""),
        System.currentTimeMillis(),
        scenario.target().label(),
        new Plan.Load(
            load.stages(),
            load.closedLoop() ? null : load.arrivals().name().toLowerCase(Locale.ROOT),
            load.connections(),
            load.pipeline(),
            load.threads(),
            scenario.driver().name(),
            load.warmup().toMillis(),
            load.duration().toMillis(),
            load.timeout().toMillis()),
        operations,
        scenario.thresholds().stream().map(Scenario.StatedThreshold::threshold).toList(),
        scenario.expect().lostWrites().toString(),
        scenario.faults().size(),
        options.shard(),
        host(),
        scenario.baseline());
  }

  static void checkThresholds(Scenario scenario, List<Plan.Operation> operations) {
    for (Scenario.StatedThreshold stated : scenario.thresholds()) {
      try {
        stated.threshold().checkAgainst(operations);
      } catch (IllegalArgumentException e) {
        throw new UsageException(stated.origin() + ": " + e.getMessage());
      }
    }
  }

  public static String shellWord(String text) {
    return text.matches("[\\w/.][\\w./+=:@-]*") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private static Plan.Host host() {
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return new Plan.Host(
        // Not from InetAddress, whose look-up can take seconds.
        firstLine("/proc/sys/kernel/hostname", "")
            .orElse(System.getenv().getOrDefault("HOSTNAME", "unknown")),
        system.getName() + " " + system.getVersion() + " " + system.getArch(),
        firstLine("/proc/cpuinfo", "model name")
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .orElse(null),
        system.getAvailableProcessors(),
        system.getTotalMemorySize(),
        Runtime.version().toString());
  }

  private static Optional<String> firstLine(String file, String beginning) {
    try (Stream<String> lines = Files.lines(Path.of(file))) {
      return lines.filter(line -> line.startsWith(beginning)).findFirst();
    } catch (IOException notLinux) {
      return Optional.empty();
    }
  }
}

package io.redquake.harness.run;

import io.redquake.harness.fault.FaultRun;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Scenario;
import io.redquake.harness.target.Target;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Removes what a run put on somebody's server, and nothing else. */
public final class Cleanup {
  private Cleanup() {}

  /** Cleans up after a run that could not, and says what was done. */
  public static String after(RunFolder folder, UnaryOperator<Draft> flags) {
    KeyPrefix prefix = folder.keyPrefix();
    Scenario scenario = flags.apply(Draft.load(folder.scenarioFile().toString())).read();
    if (!scenario.target().ours() && !prefix.isUnique()) {
      throw new UsageException(
          "This run had no key prefix of its own, so its keys cannot be told from others.");
    }
    if (scenario.target().ours()) {
      return "Nothing to remove: the run started its own server.";
    }
    try (Target target = scenario.target().start(false);
        Workloads workloads = new Workloads(scenario, 1, prefix, folder, () -> 0)) {
      Access access = new Access(target, scenario.load().timeout(), new Interrupt());
      List<String> done =
          new ArrayList<>(FaultRun.putBackSettings(folder.path(), target.endpoint()));
      done.add(
          "Removed %,d keys that began with %s from %s."
              .formatted(
                  remove(workloads, prefix, access), prefix.text(), scenario.target().label()));
      return String.join("\n", done);
    }
  }

  static long remove(Workloads workloads, KeyPrefix prefix, Access access) {
    List<Long> removed;
    try (Session session = access.open()) {
      workloads.all().forEach(workload -> workload.cleanUp(session));
    } finally {
      // A function library that cannot be removed is no reason to leave the keys too.
      removed =
          access.fromEachPrimary(primary -> KeyRemoval.run(prefix, primary, access.isCluster()));
    }
    return removed.stream().mapToLong(Long::longValue).sum();
  }
}

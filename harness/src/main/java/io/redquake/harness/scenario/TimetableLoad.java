package io.redquake.harness.scenario;

import io.redquake.harness.load.LoadPlan;
import io.redquake.reports.facts.Plan;
import io.redquake.workloads.api.Timetable;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A scenario's {@code load} where a workload brings a timetable, which gives it other defaults. */
final class TimetableLoad {
  private static final int MOST_CONNECTIONS = 1_000;

  /** A recorded client may have pipelined, and nothing shows how deep. */
  private static final int PIPELINE = 100;

  private TimetableLoad() {}

  static @Nullable Timetable timetableOf(Settings scenario, List<WorkloadSpec> workloads) {
    for (WorkloadSpec workload : workloads) {
      if (workload.factory() instanceof Timetable.Source source) {
        if (workloads.size() > 1) {
          throw scenario.problem(
              "workloads",
              "'" + workload.name() + "' sets the pace, so it must be the only workload");
        }
        return source.timetable();
      }
    }
    return null;
  }

  /** The run lasts as long as the timetable takes, unless the scenario says how long. */
  static LoadSection read(Settings load, Timetable timetable) {
    Double rate = load.find("rate", Type.number(0.001, 50_000_000)).orElse(null);
    Duration warmup = load.find("warmup", Type.DURATION).orElse(Duration.ZERO);
    double lastSeconds =
        rate == null ? timetable.offsetNanos(timetable.size() - 1) / 1e9 : timetable.size() / rate;
    long millis = (long) (lastSeconds * 1000) + 1 - warmup.toMillis();
    if (millis < 1) {
      throw load.problem("warmup", "the warm-up would take all of the capture");
    }
    int threads = load.find("threads", Type.integer(1, 256)).orElse(1);
    List<String> derived = new ArrayList<>();
    Map.of(
            "warmup",
            "0s",
            "duration",
            millis + "ms",
            "pipeline",
            String.valueOf(PIPELINE),
            "connections",
            String.valueOf(Math.clamp(timetable.lanes(), threads, MOST_CONNECTIONS)))
        .forEach((key, value) -> {
          if (!load.has(key) && !(key.equals("duration") && load.has("stages"))) {
            load.override(key, Node.of("the capture", value));
            derived.add(key);
          }
        });
    LoadSection section = LoadSection.read(load);
    // Left out, so that a run of the resolved scenario at another speed derives them again.
    derived.forEach(key -> load.resolveAs(key, null));
    return section.plan().closedLoop()
        ? section.with(asRecorded(section.plan(), timetable))
        : section;
  }

  private static LoadPlan asRecorded(LoadPlan plan, Timetable timetable) {
    long fromNanos = plan.warmup().toNanos();
    long toNanos = fromNanos + plan.duration().toNanos();
    long measured = 0;
    for (int operation = 0; operation < timetable.size(); operation++) {
      long offsetNanos = timetable.offsetNanos(operation);
      measured += offsetNanos >= fromNanos && offsetNanos < toNanos ? 1 : 0;
    }
    double meanRate = measured * 1000.0 / plan.duration().toMillis();
    return new LoadPlan(
        List.of(new Plan.Stage(meanRate, meanRate, plan.duration().toMillis())),
        LoadPlan.Arrivals.RECORDED,
        plan.connections(),
        plan.pipeline(),
        plan.threads(),
        plan.warmup(),
        plan.duration(),
        plan.timeout(),
        plan.shard());
  }
}

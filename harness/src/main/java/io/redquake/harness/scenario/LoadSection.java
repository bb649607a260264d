package io.redquake.harness.scenario;

import io.redquake.harness.driver.Driver;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.load.LoadPlan.Arrivals;
import io.redquake.harness.load.Wait;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.text.Show;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A scenario's {@code load}. */
record LoadSection(LoadPlan plan, Driver driver, Scenario.Replication replication) {
  private enum ReadFrom {
    PRIMARY,
    REPLICA
  }

  private static final int MAX_RATE = 50_000_000;
  private static final int MAX_IN_FLIGHT = 10_000_000;
  private static final Duration LONGEST = Duration.ofDays(7);
  private static final Type<Double> STAGE_RATE = Type.number(0, MAX_RATE);
  private static final Type<Duration> SPAN = Type.duration(Duration.ofMillis(1), LONGEST);

  static LoadSection read(Settings load) {
    Optional<Double> rate = load.find("rate", Type.number(0.001, MAX_RATE));
    List<Plan.Stage> stages = stages(load);
    if (rate.isPresent() && !stages.isEmpty()) {
      throw load.problem("rate", "give either 'rate' or 'stages', not both");
    }
    Duration duration = duration(load, stages);
    Arrivals arrivals =
        load.get(
            "arrivals",
            Type.oneOf(List.of(Arrivals.EVEN, Arrivals.POISSON), Show::word),
            Arrivals.EVEN);
    int connections = load.get("connections", Type.integer(1, 100_000), 50);
    int pipeline = load.get("pipeline", Type.integer(1, MAX_IN_FLIGHT), 1);
    if ((long) connections * pipeline > MAX_IN_FLIGHT) {
      throw load.problem("pipeline", "connections times pipeline may be 10 million at most");
    }
    int threads = load.get("threads", Type.integer(1, 256), 1);
    if (threads > connections) {
      throw load.problem("threads", "there are more threads than connections");
    }
    LoadPlan plan =
        new LoadPlan(
            rate.map(even -> List.of(new Plan.Stage(even, even, duration.toMillis())))
                .orElse(stages),
            arrivals,
            connections,
            pipeline,
            threads,
            load.get("warmup", Type.duration(Duration.ZERO, LONGEST), Duration.ofSeconds(2)),
            duration,
            load.get(
                "timeout",
                Type.duration(Duration.ofMillis(1), Duration.ofHours(1)),
                Duration.ofSeconds(5)),
            LoadPlan.WHOLE);
    Driver driver = load.section("driver", "use", Driver::read);
    Scenario.Replication replication = replication(load, plan);
    if (replication.readsFromReplicas() && driver.routesItself()) {
      throw load.problem(
          "read-from",
          "a client library does not tell who answered; replicas need driver 'native'");
    }
    return new LoadSection(plan, driver, replication);
  }

  private static Scenario.Replication replication(Settings load, LoadPlan plan) {
    ReadFrom readFrom = load.get("read-from", Type.choice(ReadFrom.class), ReadFrom.PRIMARY);
    Wait wait = load.section("wait", "replicas", LoadSection::acknowledgement);
    boolean waits = wait.replicas() > 0 || wait.fsync();
    if (!waits) {
      load.resolveAs("wait", null);
    } else if (wait.timeout().compareTo(plan.timeout()) >= 0) {
      throw load.problem("wait", "its 'timeout' must be shorter than the load's");
    }
    return new Scenario.Replication(readFrom == ReadFrom.REPLICA, waits ? wait : null);
  }

  private static Wait acknowledgement(Settings wait) {
    return new Wait(
        wait.get("replicas", Type.integer(0, 100), 0),
        wait.get("fsync", Type.FLAG, false),
        wait.get("timeout", SPAN, Duration.ofSeconds(1)));
  }

  LoadSection with(LoadPlan other) {
    return new LoadSection(other, driver, replication);
  }

  private static List<Plan.Stage> stages(Settings load) {
    List<Plan.Stage> stages = new ArrayList<>();
    load.sections(
        "stages",
        "",
        stage -> stages.add(stage(stage, stages.isEmpty() ? 0 : stages.getLast().toRate())));
    return List.copyOf(stages);
  }

  static Plan.Stage stage(Settings stage, double previousRate) {
    Optional<Double> step = stage.find("rate", STAGE_RATE);
    Optional<Double> from = stage.find("from", STAGE_RATE);
    Optional<Double> to = stage.find("to", STAGE_RATE);
    long millis = stage.require("for", SPAN).toMillis();
    if (step.isPresent() && (from.isPresent() || to.isPresent())) {
      throw stage.problem("rate", "a stage is a step, with 'rate', or a ramp, with 'to'; not both");
    }
    double endRate =
        step.or(() -> to)
            .orElseThrow(() -> stage.missing("rate", "a step's rate, unless 'to' ends a ramp"));
    return new Plan.Stage(step.or(() -> from).orElse(previousRate), endRate, millis);
  }

  private static Duration duration(Settings load, List<Plan.Stage> stages) {
    if (stages.isEmpty()) {
      return Duration.ofMillis(load.get("duration", SPAN, Duration.ofSeconds(10)).toMillis());
    }
    Duration total = Duration.ofMillis(stages.stream().mapToLong(Plan.Stage::durationMillis).sum());
    if (!load.find("duration", SPAN).orElse(total).equals(total)) {
      throw load.problem(
          "duration", "the stages last " + Units.print(total) + "; leave 'duration' out");
    }
    return total;
  }
}

package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.client.RunClock;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Polling;
import io.redquake.harness.target.Target;
import io.redquake.harness.target.TargetSpec;
import io.redquake.reports.facts.Fact;
import io.redquake.testing.Programs;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import tools.jackson.core.type.TypeReference;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * A target and its faults, without load. Tests give a fault a long time and stop it once they have
 * seen its effect, so that they depend on no machine's speed.
 */
final class Rig implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final Duration RUN = Duration.ofMinutes(10);

  private static final YAMLMapper YAML = new YAMLMapper();

  final RunClock clock = new RunClock();
  final List<Fact> facts = new CopyOnWriteArrayList<>();
  final Target target;
  final FaultRun run;

  /** Runs when a fault has got ready, and before it does anything. */
  volatile Runnable onBegin = () -> {};

  /** Each argument is YAML: the target section, and the items of the faults list. */
  Rig(String targetYaml, String faultsYaml) {
    this(targetYaml, faultsYaml, UnaryOperator.identity());
  }

  /** The faults see the target through {@code disguise}. */
  Rig(String targetYaml, String faultsYaml, UnaryOperator<Target> disguise) {
    TargetSpec spec = spec(targetYaml);
    FaultPlan plan = plan(faultsYaml, 1, RUN);
    plan.check(spec, true);
    target = plan.start(spec);
    try {
      run = plan.prepare(disguise.apply(target), "test[1]:", clock, this::record);
    } catch (RuntimeException e) {
      target.close();
      throw e;
    }
  }

  static Rig onRedis(String faultsYaml) {
    return new Rig(process(Programs.onPath("redis-server"), ""), faultsYaml);
  }

  static String process(Path program, String config) {
    return "{use: 'process:" + program + "', config: {" + config + "}}";
  }

  static Settings settings(String yaml) {
    return Settings.of(YAML.readValue(yaml, new TypeReference<Map<String, Object>>() {}));
  }

  static TargetSpec spec(String targetYaml) {
    return settings("target: " + targetYaml)
        .section("target", "use", target -> TargetSpec.read(target, Map.of()));
  }

  static FaultPlan plan(String faultsYaml, long seed, Duration duration) {
    return FaultPlan.read(settings("faults: [" + faultsYaml + "]"), seed, duration);
  }

  static void await(String what, BooleanSupplier condition) {
    assertThat(Polling.eventually(PATIENCE, condition)).as(what).isTrue();
  }

  /** A connection as the load would have. */
  Session client() {
    return SocketSession.open(run.endpoint(), PATIENCE);
  }

  Session direct() {
    return SocketSession.open(target.endpoint(), PATIENCE);
  }

  /** Sends one command straight to the server, and returns the reply's text. */
  String ask(Object... command) {
    try (Session session = direct()) {
      return session.attempt(command).text();
    }
  }

  long millisOf(Object... command) {
    try (Session session = direct()) {
      long startNanos = System.nanoTime();
      session.call(command);
      return (System.nanoTime() - startNanos) / 1_000_000;
    }
  }

  Info info() {
    try (Session session = direct()) {
      return Info.of(session, "all");
    }
  }

  String setting(String name) {
    try (Session session = direct()) {
      return ChangedSettings.get(session, name);
    }
  }

  Rig start() {
    run.start(clock.getAsLong());
    return this;
  }

  List<Fact.FaultEnd> ends() {
    return facts.stream()
        .filter(Fact.FaultEnd.class::isInstance)
        .map(Fact.FaultEnd.class::cast)
        .toList();
  }

  /** Lets the faults run out; each must have had an effect and be healed. Returns the evidence. */
  String finish() {
    run.awaitEnd();
    assertThat(ends()).isNotEmpty().allMatch(end -> end.tookEffect() && end.healed());
    assertThat(facts).filteredOn(Fact.FaultStart.class::isInstance).hasSameSizeAs(ends());
    assertThat(run.active()).isEmpty();
    return String.join("\n", ends().stream().map(Fact.FaultEnd::evidence).toList());
  }

  /** As {@link #finish}, but cuts the faults short. */
  String stop() {
    run.stop();
    return finish();
  }

  private void record(Fact fact) {
    facts.add(fact);
    if (fact instanceof Fact.FaultStart) {
      onBegin.run();
    }
  }

  @Override
  public void close() {
    try (target) {
      run.close();
    }
  }
}

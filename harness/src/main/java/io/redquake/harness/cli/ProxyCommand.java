package io.redquake.harness.cli;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.fault.FaultPlan;
import io.redquake.harness.fault.FaultRun;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.target.ServerUri;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.UsageException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "proxy", description = "Run the fault proxy alone, for an application of your own.")
final class ProxyCommand extends Subcommand {
  /** How far ahead faults are planned if nothing says how long the proxy runs. */
  private static final Duration HORIZON = Duration.ofDays(1);

  @Parameters(
      arity = "0..1",
      paramLabel = "SCENARIO",
      description = "Its network faults run, timed from when the proxy listens.")
  @Nullable String scenarioName;

  @Option(
      names = "--listen",
      required = true,
      paramLabel = "HOST:PORT",
      description = "Where the application connects. Port 0 is any free port.")
  String listen = "";

  @Option(
      names = "--upstream",
      required = true,
      paramLabel = "HOST:PORT",
      description = "The server.")
  String upstream = "";

  @Option(names = "--duration", paramLabel = "TIME", description = "Default: until Ctrl-C.")
  @Nullable String duration;

  @Option(names = "--seed", paramLabel = "N", description = "Default: the scenario's, or random.")
  @Nullable String seed;

  @Option(
      names = "--set",
      paramLabel = "PATH=VALUE",
      description = "Any scenario value, such as 'faults=[{kind: latency, delay: 20ms}]'.")
  List<String> assignments = new ArrayList<>();

  @Override
  public Integer call() {
    Endpoint.Tcp front = address("--listen", listen, 0);
    Endpoint.Tcp back = address("--upstream", upstream, 1);
    requireApart(front, back);
    Optional<Duration> limit =
        Optional.ofNullable(duration)
            .map(text -> Type.DURATION.read("duration", Node.of("--duration", text)));
    FaultPlan plan = readPlan(limit);
    CompletableFuture<Void> over = new CompletableFuture<>();
    main.interrupt().onRequest(() -> over.complete(null));
    RunClock clock = new RunClock();
    try (FaultRun run =
        plan.prepareProxy(
            front, new Endpoint(back, null, Endpoint.Login.NONE), clock, this::show)) {
      out().println("Listening on " + run.endpoint() + " for " + back);
      run.start(clock.getAsLong());
      limit.ifPresent(time -> {
        var _ = over.completeOnTimeout(null, time.toNanos(), TimeUnit.NANOSECONDS);
      });
      over.join();
    }
    return 0;
  }

  /** Of a scenario, only the faults, the seed and the load's duration count here. */
  private FaultPlan readPlan(Optional<Duration> limit) {
    Draft draft = scenarioName == null ? Draft.empty() : Draft.load(scenarioName);
    for (String assignment : assignments) {
      draft = draft.set("--set", assignment);
    }
    if (seed != null) {
      draft = draft.with("seed", Node.of("--seed", seed));
    }
    Settings scenario = new Settings("the scenario", draft.root(), draft.folder());
    long chosenSeed =
        scenario.get("seed", Type.SEED, ThreadLocalRandom.current().nextLong(1L << 31));
    Node load = scenario.node("load").orElse(Node.of("load", Map.of()));
    Duration planned =
        new Settings("load", load, draft.folder()).get("duration", Type.DURATION, HORIZON);
    FaultPlan plan = FaultPlan.read(scenario, chosenSeed, limit.orElse(planned));
    if (plan.size() > 0) {
      out().println("Faults planned: " + plan.size() + ", seed " + chosenSeed);
    } else if (scenarioName != null || !assignments.isEmpty()) {
      throw scenario.missing("faults", "a list of network faults");
    }
    return plan;
  }

  private void show(Fact fact) {
    switch (fact) {
      case Fact.FaultStart start ->
          print(start.startMillis(), start.id(), start.kind() + " begins: " + start.description());
      case Fact.FaultEnd end ->
          print(
              end.endMillis(),
              end.id(),
              (end.tookEffect() ? "ends: " : "ends with no effect: ") + end.evidence());
      default -> {}
    }
  }

  private void print(long millis, int id, String text) {
    out().println(String.format(Locale.ROOT, "%9.3f s  #%d %s", millis / 1e3, id + 1, text));
  }

  private static Endpoint.Tcp address(String flag, String text, int lowestPort) {
    try {
      return ServerUri.hostAndPort(text.strip(), lowestPort);
    } catch (Type.Explained e) {
      throw new UsageException(flag + ": " + e.getMessage());
    }
  }

  private static void requireApart(Endpoint.Tcp front, Endpoint.Tcp back) {
    InetSocketAddress own = new InetSocketAddress(front.host(), front.port());
    if (own.isUnresolved()) {
      throw new UsageException("--listen: the host '" + front.host() + "' is not known");
    }
    if (front.port() == back.port()) {
      InetSocketAddress other = new InetSocketAddress(back.host(), back.port());
      boolean coversIt =
          own.getAddress().isAnyLocalAddress()
              && !other.isUnresolved()
              && other.getAddress().isLoopbackAddress();
      if (own.equals(other) || coversIt) {
        throw new UsageException(
            "--listen and --upstream are the same: the proxy would call itself");
      }
    }
  }
}

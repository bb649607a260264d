package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.RunClock;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.fault.FaultKind.Reach;
import io.redquake.harness.fault.Timetable.Entry;
import io.redquake.harness.fault.Timetable.Slot;
import io.redquake.harness.target.Target;
import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.topology.Layout;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Units;
import io.redquake.workloads.settings.UsageException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A scenario's faults, with every repeat and random draw fixed. It can be run any number of times.
 */
public final class FaultPlan {
  private final List<List<Slot>> lanes;
  private final List<Entry> entries;
  private final long seed;

  private FaultPlan(List<List<Slot>> lanes, List<Entry> entries, long seed) {
    this.lanes = lanes;
    this.entries = entries;
    this.seed = seed;
  }

  /**
   * Reads the {@code faults} list of a scenario.
   *
   * @param duration of the measured phase, within which every fault must lie
   */
  public static FaultPlan read(Settings scenario, long seed, Duration duration) {
    Timetable timetable = new Timetable(seed, duration);
    List<List<Slot>> lanes = scenario.sections("faults", "kind", timetable::readLane);
    return new FaultPlan(lanes, timetable.entries(), seed);
  }

  /** Every kind of fault, with a line about it. */
  public static Map<String, String> kinds() {
    Map<String, String> kinds = new LinkedHashMap<>();
    FaultKind.ALL.forEach(kind -> kinds.put(kind.name(), kind.summary()));
    kinds.put(Timetable.RANDOM, "A seeded schedule drawn from a list of faults");
    return kinds;
  }

  /** How many faults will start, repeats included. */
  public int size() {
    return lanes.stream().mapToInt(List::size).sum();
  }

  /** Whether the server may be killed. The seed has no bearing on this. */
  public boolean killsServer() {
    return entries.stream().anyMatch(entry -> entry.kind().reach() == Reach.KILL);
  }

  /** Whether the load goes through the fault proxy. */
  public boolean needsProxy() {
    return entries.stream().anyMatch(entry -> entry.kind().reach() == Reach.NETWORK);
  }

  /** Starts the target with what these faults need of it. */
  public Target start(TargetSpec target) {
    return target.start(
        killsServer(),
        entries.stream().anyMatch(entry -> entry.kind().reach() == Reach.REPLICATION));
  }

  /**
   * The plan for generator {@code number}, from 1, of several. Each runs the network faults on its
   * own traffic, and only the first runs the others.
   */
  public FaultPlan forGenerator(int number) {
    return number == 1
        ? this
        : new FaultPlan(
            lanes.stream().map(lane -> lane.stream().map(Slot::witnessed).toList()).toList(),
            entries.stream().map(Entry::witnessed).toList(),
            seed);
  }

  /** A line for each fault, in order of time. */
  public List<String> schedule() {
    return lanes.stream()
        .flatMap(List::stream)
        .sorted(Comparator.comparing(Slot::at))
        .map(slot ->
            Units.print(slot.at())
                + " "
                + slot.entry().kind().name()
                + ": "
                + slot.entry().description())
        .toList();
  }

  /** Throws a {@link UsageException} for a fault that this target cannot or may not take. */
  public void check(TargetSpec target, boolean allowDisruption) {
    for (Entry entry : entries) {
      Reach reach = entry.kind().reach();
      if (!target.ours() && reach.needsStartedServers()) {
        throw refusal(
            entry,
            "needs a server that Redquake starts (reference, process: or docker:); for"
                + " somebody's server, use 'exec' with commands of your own");
      }
      entry
          .fault()
          .refusal(target)
          .or(() -> entry.choice().refusal(target))
          .ifPresent(reason -> {
            throw refusal(entry, reason);
          });
      if (entry.fault().disturbsOthers() && !allowDisruption) {
        throw refusal(
            entry,
            "disturbs a process that Redquake did not start, so it needs --allow-disruption");
      }
      if (!target.ours() && reach == Reach.SERVER && !allowDisruption) {
        throw refusal(
            entry, "disturbs everybody who uses " + target + ", so it needs --allow-disruption");
      }
    }
  }

  /**
   * Builds the faults' data and opens the proxy if one is needed. Nothing happens until the result
   * is started.
   *
   * @param keyPrefix what every key that a fault makes begins with
   * @param facts takes each fault's start and end, from several threads
   */
  public FaultRun prepare(Target target, String keyPrefix, RunClock clock, Consumer<Fact> facts) {
    Nodes nodes = new Nodes(target);
    Routes routes = needsProxy() ? Routes.throughProxy(namesCommands(), seed) : Routes.direct();
    Stage stage = new Stage(target, nodes, routes, keyPrefix, clock, facts);
    FaultRun run = new FaultRun(lanes, stage);
    try {
      Layout layout = nodes.layout();
      layout.nodes().forEach(routes::to);
      entries.forEach(entry -> prepare(entry, stage, layout));
      return run;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  /**
   * Opens the proxy alone, for somebody else's traffic. Redquake sends the server nothing of its
   * own, and a fault that is not a network fault is a {@link UsageException}.
   */
  public FaultRun prepareProxy(
      Endpoint.Tcp listen, Endpoint upstream, RunClock clock, Consumer<Fact> facts) {
    for (Entry entry : entries) {
      if (!entry.choice().isOpen()) {
        throw refusal(entry, "chooses a node, but the proxy alone has one server");
      }
      if (entry.kind().reach() != Reach.NETWORK) {
        throw refusal(entry, "is not a network fault, and the proxy alone runs no others");
      }
    }
    Routes routes = Routes.throughProxy(namesCommands(), seed);
    try {
      routes.openToOthers(listen, upstream);
    } catch (RunException e) {
      routes.close();
      throw e;
    }
    Target target = Target.at(upstream);
    return new FaultRun(lanes, new Stage(target, new Nodes(target), routes, "", clock, facts));
  }

  private void prepare(Entry entry, Stage stage, Layout layout) {
    long episodes =
        lanes.stream()
            .flatMap(List::stream)
            .filter(slot -> slot.entry().number() == entry.number())
            .count();
    try {
      Layout.Shard shard = entry.choice().shard(layout);
      Endpoint node = entry.choice().node(layout);
      if (episodes > 0 && !entry.kind().reach().isTraffic()) {
        try (Session session = SocketSession.open(node, Stage.REPLY_LIMIT)) {
          entry.fault().prepare(session, stage.keys(entry), (int) episodes);
        }
        entry.fault().prepare(stage, shard);
      }
    } catch (RunException e) {
      throw new RunException(
          "The fault '" + entry.kind().name() + "' cannot be prepared. " + e.getMessage(), e);
    }
  }

  private boolean namesCommands() {
    return entries.stream().anyMatch(entry -> entry.fault().namesCommands());
  }

  private static UsageException refusal(Entry entry, String reason) {
    return entry.source().problem("kind", "the fault '" + entry.kind().name() + "' " + reason);
  }
}

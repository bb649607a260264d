package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Seeds;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A target as the scenario describes it. Reading one starts nothing and connects to nothing. */
public final class TargetSpec {
  /** The ways to name a server. */
  public enum Kind {
    REFERENCE,
    PROCESS,
    DOCKER,
    URI
  }

  private static final int DEFAULT_MAX_CLIENTS = 10_000;
  private static final int SPARE_CLIENTS = 500;
  private static final Duration SENTINEL_LIMIT = Duration.ofSeconds(5);

  @FunctionalInterface
  private interface Starter {
    Target start(ServerConfig config, boolean proxiesReplication);
  }

  private final Kind kind;
  private final String label;
  private final Topology topology;
  private final ServerConfig config;
  private final Starter starter;

  private TargetSpec(
      Kind kind, String label, Topology topology, ServerConfig config, Starter starter) {
    this.topology = topology;
    this.kind = kind;
    this.label = label;
    this.config = config;
    this.starter = starter;
  }

  /** Reads the scenario's {@code target} section. */
  public static TargetSpec read(Settings target) {
    return read(target, System.getenv());
  }

  public static TargetSpec read(Settings target, Map<String, String> environment) {
    String use = target.get("use", Type.TEXT, "reference").strip();
    target.resolveAs("use", Secrets.strip(use));
    ServerConfig config = ServerConfig.read(target);

    boolean resp3 = target.get("protocol", Type.integer(2, 3), 2) == 3;
    Credentials.requireNoTlsFilesUnlessSecure(target, use);
    try {
      TargetSpec spec =
          use.contains("://")
              ? somebodys(target, use, config, resp3, environment)
              : started(target, use, config, resp3, environment);
      target.resolveAs("use", spec.label);
      return spec;
    } catch (Type.Explained | InvalidPathException e) {
      throw target.problem("use", "bad target: " + e.getMessage());
    }
  }

  public Kind kind() {
    return kind;
  }

  /** Whether Redquake starts this server, and so may kill or reconfigure it. */
  public boolean ours() {
    return kind != Kind.URI;
  }

  /** The target's spelling, without a password. */
  public String label() {
    return label;
  }

  public Topology topology() {
    return topology;
  }

  /** The settings that the scenario gives a started server. */
  public ServerConfig config() {
    return config;
  }

  /** The same target, with {@code maxclients} raised if a started server's default is too low. */
  public TargetSpec withRoomFor(int connections) {
    int needed = connections + SPARE_CLIENTS;
    return needed <= DEFAULT_MAX_CLIENTS
        ? this
        : new TargetSpec(
            kind, label, topology, config.withDefault("maxclients", "" + needed), starter);
  }

  /**
   * Starts a server of Redquake's own and waits until it serves. Somebody's server is not touched.
   *
   * @param willBeKilled whether a fault kills it, which makes it durable by default
   */
  public Target start(boolean willBeKilled) {
    return start(willBeKilled, false);
  }

  /** As {@link #start(boolean)}, with a proxy between primaries and replicas if asked. */
  public Target start(boolean willBeKilled, boolean proxiesReplication) {
    return starter.start(willBeKilled ? config.durable() : config, proxiesReplication);
  }

  @Override
  public String toString() {
    return label;
  }

  private static TargetSpec started(
      Settings target,
      String use,
      ServerConfig config,
      boolean resp3,
      Map<String, String> environment) {
    String[] parts = use.split(":", 2);
    String scheme = parts[0].toLowerCase(Locale.ROOT);
    String name = parts.length < 2 ? "" : parts[1].strip();
    Topology.Kind shape =
        target.get("topology", Type.choice(Topology.Kind.class), Topology.Kind.STANDALONE);
    Topology topology = Topology.read(target, shape);
    if (shape != Topology.Kind.STANDALONE && config.value("port").isPresent()) {
      throw target.problem("config", "'port' cannot be set for several servers");
    }
    if (scheme.equals("reference") && parts.length == 1) {
      if (shape == Topology.Kind.SENTINEL || shape == Topology.Kind.CLUSTER) {
        throw target.problem(
            "topology",
            "the reference server has no Sentinel or Cluster; use a target such as process:redis-server");
      }
      return new TargetSpec(
          Kind.REFERENCE,
          scheme,
          topology,
          config,
          processes(topology, resp3, ServerProcess::startReference));
    }
    if (scheme.equals("process") && !name.isEmpty()) {
      boolean isPath = name.contains("/");
      Path file = target.file(name);
      Starter starter =
          processes(
              topology,
              resp3,
              launch ->
                  ServerProcess.start(
                      isPath ? file : SearchPath.find(name, environment).orElse(Path.of(name)),
                      launch));
      return new TargetSpec(
          Kind.PROCESS, "process:" + (isPath ? file : name), topology, config, starter);
    }
    if (scheme.equals("docker") && name.matches("[\\w.:/@-]+")) {
      if (shape != Topology.Kind.STANDALONE) {
        throw target.problem(
            "topology", "a docker: target is one server; use process: for several");
      }
      return new TargetSpec(
          Kind.DOCKER,
          "docker:" + name,
          topology,
          config,
          (all, _) -> ServerContainer.start(name, all, resp3));
    }
    // The text is not quoted: a URI that lacks its scheme still has its password.
    throw new Type.Explained(
        "it must be reference, process:PATH, docker:IMAGE, or a URI such as redis://HOST:PORT");
  }

  private static Starter processes(
      Topology topology, boolean resp3, Function<ServerProcess.Launch, StartedServer> start) {
    BiFunction<ServerConfig, List<String>, StartedServer> one =
        (config, arguments) -> start.apply(new ServerProcess.Launch(config, arguments, resp3));
    return (config, proxiesReplication) ->
        topology.kind() == Topology.Kind.STANDALONE
            ? one.apply(config, List.of())
            : ServerGroup.start(topology, config, proxiesReplication, one);
  }

  private static TargetSpec somebodys(
      Settings target,
      String use,
      ServerConfig config,
      boolean resp3,
      Map<String, String> environment) {
    if (!config.isEmpty()) {
      throw target.problem(
          "config", "'config' is for a server that Redquake starts, not for one named by a URI");
    }
    // What it is gets found out, so a scenario written for started servers runs here too.
    var _ =
        Topology.read(
            target,
            target.get("topology", Type.choice(Topology.Kind.class), Topology.Kind.STANDALONE));
    if (!SentinelUri.isOne(use)) {
      ServerUri uri = ServerUri.parse(use);
      Endpoint endpoint = Credentials.endpoint(target, uri, resp3, environment);
      return new TargetSpec(
          Kind.URI,
          uri.toString(),
          Topology.unknown(Topology.Kind.STANDALONE),
          config,
          (_, _) -> Target.at(endpoint));
    }
    SentinelUri uri = SentinelUri.parse(use);
    Seeds seeds =
        uri.seeds(
            Credentials.endpoint(target, uri.first(), resp3, environment),
            Credentials.sentinelPassword(environment));
    return new TargetSpec(
        Kind.URI,
        uri.toString(),
        Topology.unknown(Topology.Kind.SENTINEL),
        config,
        (_, _) -> Target.at(Discovery.of(seeds, SENTINEL_LIMIT).primaries().getFirst(), seeds));
  }
}

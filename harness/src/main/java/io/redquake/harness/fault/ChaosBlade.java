package io.redquake.harness.fault;

import com.sun.tools.attach.VirtualMachine;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.target.Guard;
import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.topology.Layout;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An experiment of chaosblade-exec-jvm, proved by its hit count.
 *
 * @param experiment the agent's parameters: the flags of {@code blade create}, target and action
 */
record ChaosBlade(Jvm jvm, Map<String, String> experiment, Duration length) implements Fault {
  private static final String HOOK_CLASS = "io.redquake.server.chaos.Hook";

  /** These act at once, on no method, and so the agent counts no hits for them. */
  private static final Set<String> UNCOUNTED =
      Set.of("full-gc", "OutOfMemoryError", "cpufullload", "CodeCacheFilling", "threadfull");

  /** Where the experiment runs. */
  sealed interface Jvm {}

  record Reference(Path home) implements Jvm {}

  record Other(Path home, long pid) implements Jvm {}

  record Prepared(int port) implements Jvm {}

  static Fault read(Settings settings) {
    Map<String, String> experiment = new LinkedHashMap<>();
    settings
        .node("flags")
        .ifPresent(flags ->
            flags
                .asMap("flags")
                .forEach((name, value) ->
                    experiment.put(name.replaceFirst("^--", ""), value.asText(name))));
    String action = settings.require("action", Type.TEXT);
    String target = settings.get("plugin", Type.TEXT, "jvm");
    if (target.equals("jvm") && UNCOUNTED.contains(action)) {
      throw settings.problem(
          "action",
          "ChaosBlade counts no hits for '"
              + action
              + "', so nothing would prove it; use the"
              + " fault 'full-gc' or 'cpu-burn', or 'exec' with blade and a 'verify' command");
    }
    experiment.put("action", action);
    experiment.put("target", target);
    Jvm jvm = readJvm(settings);
    if (jvm instanceof Reference) {
      experiment.putIfAbsent("classname", HOOK_CLASS);
      experiment.putIfAbsent("methodname", "anyCommand");
    }
    return new ChaosBlade(jvm, experiment, FaultKind.length(settings));
  }

  @Override
  public String description() {
    String method =
        experiment.containsKey("methodname") ? " in " + experiment.get("methodname") : "";
    return experiment.get("target")
        + " "
        + experiment.get("action")
        + method
        + Words.lasting(length);
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    return jvm instanceof Reference && target.kind() != TargetSpec.Kind.REFERENCE
        ? Optional.of("needs the target 'reference', or the 'pid' or 'port' of another JVM")
        : Optional.empty();
  }

  @Override
  public boolean disturbsOthers() {
    return !(jvm instanceof Reference);
  }

  /** Attaching takes seconds, which the measured phase should not have to wait for. */
  @Override
  public void prepare(Stage stage, Layout.Shard shard) {
    var _ = agent(stage, shard.primary()).knows("none");
  }

  @Override
  public void run(Episode episode) {
    String id = UUID.randomUUID().toString().replace("-", "");
    // The hook is called for as long as this connection is open.
    try (Session hook = openHook(episode)) {
      BladeAgent agent = agent(episode.stage, episode.node());
      try (Guard _ = new Guard(agent.destroyCommand(id))) {
        experiment(episode, agent, id, hook);
      }
    } catch (IOException e) {
      throw new RunException("the experiment could not be guarded: " + e.getMessage(), e);
    }
  }

  private void experiment(Episode episode, BladeAgent agent, String id, @Nullable Session hook) {
    Map<String, String> own = Map.of("suid", id);
    Map<String, String> create = new LinkedHashMap<>(experiment);
    create.putAll(own);
    String hits = "0";
    episode.begin();
    try {
      var _ = agent.call("create", create);
      for (boolean goOn = true; goOn; ) {
        goOn = episode.pause(JvmFault.LOOK_EVERY);
        hits = agent.call("status", own);
      }
    } finally {
      episode.effect(hits.matches("[1-9][0-9]*"), "ChaosBlade counted " + hits + " hits");
      if (hook == null) {
        // Until the agent says otherwise. The reference server's hook ends with its connection.
        episode.expectHealing();
      }
      var _ = agent.call("destroy", own);
      boolean gone = !agent.knows(id);
      episode.healing(gone, gone ? "the experiment is destroyed" : "the experiment still exists");
    }
  }

  private @Nullable Session openHook(Episode episode) {
    if (!(jvm instanceof Reference)) {
      return null;
    }
    Session session = episode.connect();
    session.call("DEBUG", "CHAOS-HOOK");
    return session;
  }

  /** One for each JVM. A restarted server is another JVM, and gets its own. */
  private BladeAgent agent(Stage stage, Endpoint node) {
    return switch (jvm) {
      case Prepared(int port) ->
          stage.agents.computeIfAbsent("port " + port, _ -> BladeAgent.at(port));
      case Other(Path home, long pid) ->
          stage.agents.computeIfAbsent(
              "process " + pid, _ -> BladeAgent.attach(home, requireJvm(pid)));
      case Reference(Path home) -> {
        long pid = stage.nodes.control(node).pid();
        yield stage.agents.computeIfAbsent("process " + pid, _ -> BladeAgent.attach(home, pid));
      }
    };
  }

  /** Attaching begins with SIGQUIT, which would end many other programs. */
  private static long requireJvm(long pid) {
    if (VirtualMachine.list().stream().noneMatch(known -> known.id().equals(Long.toString(pid)))) {
      throw new RunException("Process " + pid + " is not a JVM that 'jps' lists");
    }
    return pid;
  }

  private static Jvm readJvm(Settings settings) {
    Optional<Integer> port = settings.find("port", Type.integer(1, 65_535));
    Optional<Long> pid = settings.find("pid", Type.count(2, Integer.MAX_VALUE));
    Optional<String> given = settings.find("home", Type.TEXT);
    if (port.isPresent()) {
      if (pid.isPresent()) {
        throw settings.problem("pid", "give 'pid' or 'port', not both");
      }
      return new Prepared(port.get());
    }
    Path home =
        settings.file(
            given
                .or(() -> Optional.ofNullable(System.getenv("CHAOSBLADE_HOME")))
                .orElseThrow(() ->
                    settings.missing(
                        "home", "ChaosBlade's folder, unless CHAOSBLADE_HOME is set")));
    if (!Files.isRegularFile(home.resolve(BladeAgent.AGENT_JAR))) {
      throw settings.problem(
          "home", home + " is not ChaosBlade's folder: it has no " + BladeAgent.AGENT_JAR);
    }
    settings.resolveAs("home", home.toString());
    return pid.<Jvm>map(other -> new Other(home, other)).orElse(new Reference(home));
  }
}

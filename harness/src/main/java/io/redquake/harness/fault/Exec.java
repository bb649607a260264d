package io.redquake.harness.fault;

import io.redquake.harness.target.Guard;
import io.redquake.harness.target.LogTail;
import io.redquake.harness.target.Polling;
import io.redquake.harness.target.Secrets;
import io.redquake.harness.target.StartedServer;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * The user's own commands, such as a managed service's failover. No shell reads their arguments.
 *
 * @param verify exits 0 if the fault took effect; empty if the exit status of {@code start} says so
 * @param heal empty if the fault heals by itself
 */
record Exec(
    List<String> start,
    List<String> verify,
    List<String> heal,
    Duration length,
    Duration timeout,
    Path folder)
    implements Fault {

  private record Ending(boolean succeeded, String text) {}

  static Fault read(Settings settings) {
    List<String> start = command(settings, "start");
    if (start.isEmpty()) {
      throw settings.missing("start", "a command as a list, such as [./failover.sh, primary]");
    }
    return new Exec(
        start,
        command(settings, "verify"),
        command(settings, "heal"),
        settings.get("for", Type.DURATION, Duration.ZERO),
        settings.get("timeout", FaultKind.SOME_TIME, Duration.ofMinutes(1)),
        settings.folder().toAbsolutePath());
  }

  @Override
  public String description() {
    return start.getFirst() + Words.lasting(length);
  }

  @Override
  public void run(Episode episode) {
    // If the harness is killed, the guard runs the heal command in its place.
    List<String> lastWill = new ArrayList<>();
    if (!heal.isEmpty()) {
      lastWill.addAll(List.of("/bin/sh", "-c", "cd \"$0\" && exec \"$@\"", folder.toString()));
      lastWill.addAll(heal);
    }
    try (Guard guard = new Guard(lastWill)) {
      episode.beginOutage();
      episode.stage.lastExec = episode;
      try {
        Ending started = execute(episode, guard, "start", start, episode.stage::isStopping);
        episode.effect(started.succeeded() && verify.isEmpty(), started.text());
        if (started.succeeded() && !verify.isEmpty()) {
          Ending verified = execute(episode, guard, "verify", verify, episode.stage::isStopping);
          episode.effect(verified.succeeded(), verified.text());
        }
        episode.hold();
      } finally {
        if (!heal.isEmpty()) {
          Ending healed = execute(episode, guard, "heal", heal, () -> false);
          episode.healing(healed.succeeded(), healed.text());
        }
      }
    } catch (IOException e) {
      throw new RunException("a command could not be run: " + e.getMessage(), e);
    }
    if (episode.stage.nodes.areSeveral()) {
      // The command may have removed a node for good.
      boolean settled =
          Polling.eventually(timeout, () -> episode.stage.nodes.areSettled() || episode.overlaps());
      episode.healing(settled, settled ? "" : "a shard has no primary that serves");
    } else {
      episode.confirmServing();
    }
  }

  private Ending execute(
      Episode episode, Guard guard, String role, List<String> command, BooleanSupplier giveUp)
      throws IOException {
    Path log = guard.folder().resolve(role + ".log");
    Process process = guard.start(new ProcessBuilder(command).directory(folder.toFile()), log);
    var _ = Polling.eventually(timeout, () -> !process.isAlive() || giveUp.getAsBoolean());
    boolean ended = !process.isAlive();
    if (!ended) {
      guard.signal(StartedServer.Signal.KILL);
      process.onExit().join();
    }
    // What a command leaves running, such as a server that it restarted, is the user's.
    guard.release();
    String output = Secrets.strip(Secrets.mask(LogTail.of(log, 1), secrets(episode, command)));
    return new Ending(
        ended && process.exitValue() == 0,
        "the %s command %s%s"
            .formatted(
                role,
                ended ? "exited with status " + process.exitValue() : "did not end, and was killed",
                output.isEmpty()
                    ? ""
                    : " (" + output.substring(0, Math.min(200, output.length())) + ")"));
  }

  private static List<String> secrets(Episode episode, List<String> command) {
    List<String> secrets = new ArrayList<>(command);
    secrets.removeAll(Secrets.strip(command));
    Optional.ofNullable(episode.stage.target.endpoint().login().password()).ifPresent(secrets::add);
    return secrets;
  }

  private static List<String> command(Settings settings, String key) {
    Optional<Node> given = settings.node(key);
    if (given.isEmpty()) {
      return List.of();
    }
    if (given.get() instanceof Node.Scalar line && line.text().strip().matches("(?s).*\\s.*")) {
      throw line.problem(
          "'"
              + key
              + "' must be a list of arguments, such as [./failover.sh, primary]; for a shell, write [sh, -c, '…']");
    }
    List<String> command = given.get().asList().stream().map(word -> word.asText(key)).toList();
    settings.resolveAs(key, Secrets.strip(command));
    return command;
  }
}

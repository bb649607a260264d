package io.redquake.harness.fault;

import io.redquake.harness.target.AppendOnlyFile;
import io.redquake.harness.target.Polling;
import io.redquake.harness.target.StartedServer;
import io.redquake.harness.target.StartedServer.Signal;
import io.redquake.harness.target.TargetSpec;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The server's process ends, stays down for a while, and starts again on the same data and port.
 *
 * @param ending leaves the server not alive, and says how that went
 */
record Outage(
    Duration length,
    String how,
    BiConsumer<Episode, StartedServer> ending,
    Function<TargetSpec, Optional<String>> refuser)
    implements Fault {
  private static final Duration SHUTDOWN_LIMIT = Duration.ofSeconds(60);

  static Fault kill(Settings settings) {
    return new Outage(down(settings), "SIGKILL", Outage::kill, _ -> Optional.empty());
  }

  static Fault restart(Settings settings) {
    Duration down = settings.get("for", Type.DURATION, Duration.ZERO);
    return new Outage(down, "SIGTERM", Outage::terminate, _ -> Optional.empty());
  }

  static Fault truncateAof(Settings settings) {
    long bytes = settings.get("bytes", Type.bytes(1, 1L << 40), 10L);
    return new Outage(
        down(settings),
        "SIGKILL and " + Show.count(bytes) + " bytes off the append-only file",
        (episode, server) -> {
          episode.note(killIfAlive(server));
          AppendOnlyFile.Cut cut = server.cutAppendOnlyFile(bytes);
          episode.effect(
              cut.bytesAfter() < cut.bytesBefore(),
              "cut %s from %s to %s bytes"
                  .formatted(
                      cut.file(), Show.count(cut.bytesBefore()), Show.count(cut.bytesAfter())));
        },
        target ->
            target.config().durable().value("appendonly").orElse("no").equals("yes")
                ? Optional.empty()
                : Optional.of("needs a server with 'appendonly: yes'"));
  }

  @Override
  public String description() {
    return how + (length.isZero() ? ", started again at once" : ", down" + Words.lasting(length));
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    return refuser.apply(target);
  }

  @Override
  public void run(Episode episode) {
    episode.beginOutage();
    try {
      episode.server().takeDown(server -> ending.accept(episode, server));
      episode.hold();
    } finally {
      bringBack(episode);
    }
  }

  private static void bringBack(Episode episode) {
    long startNanos = System.nanoTime();
    try {
      episode.server().letUp();
      episode.server().awaitServing();
      episode.healing(
          true,
          "served again " + Words.millis(System.nanoTime() - startNanos) + " after its start");
    } catch (RunException e) {
      episode.stage.failure = "After the fault '" + episode.kind() + "': " + e.getMessage();
      episode.healing(false, String.valueOf(e.getMessage()));
    }
  }

  static Duration down(Settings settings) {
    return settings.get("for", Type.DURATION, FaultKind.ONE_SECOND);
  }

  private static void kill(Episode episode, StartedServer server) {
    String what = killIfAlive(server);
    episode.effect(!server.isAlive(), what);
  }

  static String killIfAlive(StartedServer server) {
    if (!server.isAlive()) {
      return "the server was down already, and was kept down";
    }
    server.signal(Signal.KILL);
    return "the server ended by SIGKILL with status " + server.exitStatus();
  }

  private static void terminate(Episode episode, StartedServer server) {
    if (server.isAlive()) {
      server.signal(Signal.TERM);
      if (Polling.eventually(SHUTDOWN_LIMIT, () -> !server.isAlive())) {
        episode.effect(
            true,
            "the server shut down in %s with status %d"
                .formatted(Words.millis(episode.elapsedNanos()), server.exitStatus()));
        // Whatever it left running would hold the port or write to the data.
        server.signal(Signal.KILL);
        return;
      }
      episode.note("the server ignored SIGTERM" + Words.lasting(SHUTDOWN_LIMIT));
    }
    kill(episode, server);
  }
}

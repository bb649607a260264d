package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Timetable;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends again what a MONITOR capture shows. */
public final class ReplayWorkload implements Workload, Timetable.Follower {
  /** Found by {@code ServiceLoader}. */
  public static final class Provider extends NamedProvider {
    public Provider() {
      super("replay", "A capture of redis-cli MONITOR, at its own pace or another");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      double speed = parameters.get("speed", Type.number(0.001, 1_000_000), 1.0);
      ScriptFiles scripts = new ScriptFiles(parameters);
      Path file = parameters.file(parameters.require("file", Type.TEXT));
      parameters.resolveAs("file", file.toString());
      Recording recording = new Recording(file, speed, scripts::notice);
      scripts.requireNoneMistaken();
      return new Factory(recording, scripts);
    }
  }

  private record Factory(Recording timetable, ScriptFiles scripts)
      implements Function<WorkloadContext, Workload>, Timetable.Source {
    @Override
    public Workload apply(WorkloadContext context) {
      return new ReplayWorkload(timetable, scripts, context);
    }
  }

  private final Recording recording;
  private final ScriptFiles scripts;
  private final String keyPrefix;
  private final List<Player> players;
  private final List<Encoder.Request> requests = new ArrayList<>();
  private @Nullable Encoder encoder;

  private ReplayWorkload(Recording recording, ScriptFiles scripts, WorkloadContext context) {
    this.recording = recording;
    this.scripts = scripts;
    this.keyPrefix = context.keyPrefix();
    this.players = Stream.generate(Player::new).limit(context.threads()).toList();
  }

  @Override
  public Timetable timetable() {
    return recording;
  }

  @Override
  public List<OperationType> operations() {
    return recording.operationTypes();
  }

  @Override
  public List<String> disruptions(Session session) {
    return encoded(session).farReaching().stream()
        .map(name -> "the capture's " + name + " reaches beyond the run's own keys")
        .toList();
  }

  @Override
  public long estimatedBytes() {
    return encoder == null ? 0 : encoder.storedBytes();
  }

  @Override
  public void prepare(Session session) {
    encoded(session)
        .scripts()
        .forEach(script -> session.call("SCRIPT", "LOAD", script.source().getBytes(ISO_8859_1)));
  }

  @Override
  public Actor newActor(int thread, int connection) {
    return players.get(thread);
  }

  @Override
  public void cue(int thread, int operation) {
    players.get(thread).cue(requests.get(operation));
  }

  /** A capture has no replies to compare with. */
  @Override
  public List<CheckResult> check(CheckContext context) {
    return List.of();
  }

  @Override
  public List<Figure> figures() {
    List<Figure> figures = new ArrayList<>();
    figures.add(count("commands captured", recording.totals().commands()));
    figures.add(count("operations in the capture", recording.size()));
    figures.add(count("operations replayed", players.stream().mapToLong(Player::begun).sum()));
    recording
        .totals()
        .omitted()
        .forEach((why, commands) -> figures.add(count("left out: " + why.label, commands)));
    figures.add(count("script calls run", encoder == null ? 0 : encoder.scriptsRun()));
    figures.add(
        count(
            "script calls sent as their effects", encoder == null ? 0 : encoder.scriptsReplaced()));
    figures.add(
        count(
            "errors that depend on the data",
            players.stream().mapToLong(Player::dataErrors).sum()));
    return figures.stream().filter(figure -> figure.value() > 0).toList();
  }

  private Encoder encoded(Session session) {
    if (encoder == null) {
      Encoder fresh = new Encoder(session, keyPrefix, recording, scripts);
      recording.reread(unit -> requests.add(fresh.encode(unit)));
      encoder = fresh;
    }
    return encoder;
  }

  private static Figure count(String name, long value) {
    return new Figure(name, (double) value, "");
  }
}

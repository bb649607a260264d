package io.redquake.server.persist;

import io.redquake.server.Server;
import io.redquake.server.script.Libraries;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the one {@link ImageJob} that there can be at a time, whoever asked for it. */
final class Images {
  enum Purpose {
    DUMP,
    LOG_BASE,
    REPLICA
  }

  /** Called on the command thread, with null or with why there is no file. */
  interface Ending {
    void onEnd(@Nullable String failure);
  }

  private record Running(ImageJob job, Purpose purpose, Ending ending, long startMillis) {}

  /** The failure of a job that was called off, which says nothing about the disk. */
  static final String CANCELLED = "cancelled";

  private final Server server;
  private final PersistSettings settings;
  private final Libraries libraries;
  private @Nullable Running running;

  /** A cancelled job that has yet to pass the remaining keys. */
  private @Nullable ImageJob draining;

  Images(Server server, PersistSettings settings, Libraries libraries) {
    this.server = server;
    this.settings = settings;
    this.libraries = libraries;
    server.loop().addBackgroundWork(this::step);
  }

  boolean isRunning() {
    return running != null;
  }

  boolean isRunning(Purpose purpose) {
    return running != null && running.purpose() == purpose;
  }

  /** How long a job for this has run, or -1, as INFO says it. */
  long runningSeconds(Purpose purpose) {
    return running != null && running.purpose() == purpose
        ? (System.currentTimeMillis() - running.startMillis()) / 1_000
        : -1;
  }

  /** The image is of this moment. No other job may be running. */
  void start(Purpose purpose, Path file, Ending ending) {
    if (draining != null) {
      draining.finish();
      draining = null;
    }
    List<byte[]> sources = libraries.sources();
    boolean logBase = purpose == Purpose.LOG_BASE;
    ImageFormat format =
        logBase && !settings.baseAsDump.get()
            ? target -> new CommandFormat(target, sources)
            : new DumpFormat(server.keyspace(), sources, settings, logBase);
    long delayNanos = 1_000L * settings.keyDelayMicros.get();
    Runnable wake = () -> server.loop().submit(() -> {});
    // Two servers that were started in one folder share the dump's name, but must not share a
    // draft.
    String port = logBase ? "" : server.network().settings().port.get() + "-";
    Path draft = DurableFiles.draftOf(file.resolveSibling(port + file.getFileName()));
    ImageJob job = new ImageJob(server.keyspace(), draft, file, format, delayNanos, wake);
    running = new Running(job, purpose, ending, System.currentTimeMillis());
  }

  /** Holds the command thread until the job has ended. */
  void finish() {
    if (running != null) {
      running.job().finish();
      end(running, running.job().failure());
    }
  }

  void cancel(Purpose purpose) {
    if (isRunning(purpose)) {
      cancel();
    }
  }

  void cancel() {
    if (running != null) {
      running.job().abandon(CANCELLED);
      draining = running.job();
      end(running, CANCELLED);
    }
  }

  private boolean step() {
    if (draining != null && !draining.step()) {
      draining = null;
    }
    if (running == null) {
      return draining != null;
    }
    boolean more = running.job().step();
    if (running.job().isDone()) {
      end(running, running.job().failure());
    }
    return more;
  }

  private void end(Running ended, @Nullable String failure) {
    running = null;
    ended.ending().onEnd(failure);
  }
}

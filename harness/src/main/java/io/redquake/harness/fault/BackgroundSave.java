package io.redquake.harness.fault;

import io.redquake.harness.target.Info;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;

/**
 * A snapshot or a rewrite of the log, which lasts until the server has finished it.
 *
 * @param running the INFO field that is 1 meanwhile
 * @param counter the INFO field that counts them
 * @param status the INFO field that says how the last one went
 */
record BackgroundSave(String command, String running, String counter, String status)
    implements Fault {
  static final Fault SNAPSHOT =
      new BackgroundSave("BGSAVE", "rdb_bgsave_in_progress", "rdb_saves", "rdb_last_bgsave_status");
  static final Fault REWRITE =
      new BackgroundSave(
          "BGREWRITEAOF", "aof_rewrite_in_progress", "aof_rewrites", "aof_last_bgrewrite_status");

  @Override
  public Duration length() {
    return Duration.ZERO;
  }

  @Override
  public String description() {
    return command;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    if (persistence(session).number(running) < 0) {
      throw new RunException("The server's INFO has no " + running + " to prove it by");
    }
  }

  @Override
  public void run(Episode episode) {
    // A server runs one background job at a time, and refuses a second.
    synchronized (episode.stage.backgroundJobs) {
      save(episode);
    }
  }

  private void save(Episode episode) {
    try (Session session = episode.connect()) {
      if (!episode.awaitWhileRunning(() -> isIdle(persistence(session)))) {
        throw new RunException("another save went on until the run ended");
      }
      long before = persistence(session).number(counter);
      episode.begin();
      String answer = session.call(command).text();
      boolean finished = episode.awaitWhileRunning(() -> isOver(persistence(session)));
      Info after = persistence(session);
      long forkMicros = Info.of(session, "stats").number("latest_fork_usec");
      episode.effect(
          (before < 0 || after.number(counter) > before || !finished),
          "the server said '%s'%s"
              .formatted(
                  answer,
                  forkMicros > 0 ? " and its fork took " + Words.millis(forkMicros * 1_000) : ""));
      episode.note(
          finished
              ? "it ended after %s with status %s"
                  .formatted(Words.millis(episode.elapsedNanos()), after.text(status))
              : "it was still running when the run ended");
    }
  }

  private boolean isOver(Info info) {
    return info.number(running) <= 0 && info.number("aof_rewrite_scheduled") <= 0;
  }

  private static boolean isIdle(Info info) {
    return info.number("rdb_bgsave_in_progress") <= 0
        && info.number("aof_rewrite_in_progress") <= 0;
  }

  private static Info persistence(Session session) {
    return Info.of(session, "persistence");
  }
}

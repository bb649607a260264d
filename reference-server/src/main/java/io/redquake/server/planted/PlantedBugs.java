package io.redquake.server.planted;

import io.redquake.server.Server;
import io.redquake.server.config.ConfigException;
import io.redquake.server.config.Setting;
import java.util.List;

/** The settings {@code planted-bug} and {@code planted-bug-rate}. Unset, they change no command. */
public final class PlantedBugs {
  private PlantedBugs() {}

  public static void register(Server server) {
    Setting<Bug> bug = server.config().choice("planted-bug", Bug.NONE).immutable();
    Setting<Double> rate =
        server
            .config()
            .custom("planted-bug-rate", 0.0, PlantedBugs::parseRate, String::valueOf)
            .immutable();
    server
        .lifecycle()
        .onStart(() -> {
          if (bug.get() != Bug.NONE) {
            plant(
                bug.get(), new Seam(server, rate.get() > 0 ? rate.get() : bug.get().defaultRate()));
          }
        });
  }

  private static void plant(Bug bug, Seam seam) {
    switch (bug) {
      case NONE -> {}
      case LOST_WRITE -> WriteBugs.loseWrites(seam);
      case DOUBLED_WRITE -> WriteBugs.doubleWrites(seam);
      case UNLOGGED_WRITE -> WriteBugs.skipTheLog(seam);
      case TORN_LOG -> WriteBugs.tearTheLog(seam);
      case WATCH_NOT_ATOMIC -> WriteBugs.forgetWatches(seam);
      case EMPTYING_UNNOTICED -> WriteBugs.emptyUnnoticed(seam);
      case IGNORED_NX -> WriteBugs.ignoreNx(seam);
      case SKIPPED_EXPIRE ->
          seam.sometimes(List.of("pexpire"), (call, _) -> call.reply().integer(1));
      case EARLY_EXPIRY -> WriteBugs.scaleTtls(seam, 0.1);
      case LATE_EXPIRY -> WriteBugs.scaleTtls(seam, 10);
      case EMPTY_AFTER_START -> ReplyBugs.findNothingAfterStart(seam);
      case STALE_READ -> ReplyBugs.readStale(seam);
      case TORN_READ -> ReplyBugs.tearReads(seam);
      case FORKED_LIST -> ReplyBugs.forkLists(seam);
      case SWAPPED_REPLY -> ReplyBugs.swapBetweenCallers(seam);
      case REORDERED_PIPELINE -> ReplyBugs.reorderPipelines(seam);
      case WITHHELD_REPLY -> ReplyBugs.withhold(seam);
      case LOST_MOVE_REPLY -> ReplyBugs.denyMoves(seam);
      case CORRUPT_VALUE -> ReplyBugs.corrupt(seam);
      case SCAN_SKIPS -> ReplyBugs.endScansEarly(seam);
    }
  }

  private static double parseRate(String text) {
    if (!text.matches("[0-9]*\\.?[0-9]+([eE]-[0-9]+)?") || Double.parseDouble(text) > 1) {
      throw new ConfigException("argument must be a share from 0 to 1, such as 0.0001");
    }
    return Double.parseDouble(text);
  }
}

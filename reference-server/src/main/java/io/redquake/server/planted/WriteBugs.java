package io.redquake.server.planted;

import io.redquake.server.store.Watcher;
import java.util.List;
import java.util.stream.IntStream;

/** Bugs in what a write does. */
final class WriteBugs {
  /** The writes of the bundled workloads whose key is their first argument. */
  static final List<String> WRITES =
      List.of("set", "incr", "incrby", "decrby", "hset", "hincrby", "lpush", "rpush", "zincrby");

  private static final String SAVED = "redquake-planted-bug";

  private WriteBugs() {}

  static void loseWrites(Seam seam) {
    seam.sometimes(
        WRITES,
        (call, real) -> {
          boolean existed = call.db().peek(call.arg(1)) != null;
          seam.run(call, "COPY", call.bytes(1), SAVED, "REPLACE");
          real.handle(call);
          call.preventPropagation();
          seam.run(
              call,
              existed
                  ? new Object[] {"RENAME", SAVED, call.bytes(1)}
                  : new Object[] {"DEL", call.bytes(1)});
        });
  }

  static void doubleWrites(Seam seam) {
    seam.sometimes(
        WRITES,
        (call, real) -> {
          seam.run(call, IntStream.range(0, call.count()).mapToObj(call::bytes).toArray());
          real.handle(call);
        });
  }

  static void skipTheLog(Seam seam) {
    seam.sometimes(
        WRITES,
        (call, real) -> {
          real.handle(call);
          call.preventPropagation();
        });
  }

  static void tearTheLog(Seam seam) {
    long[] writesLeftToLog = {Long.MAX_VALUE};
    seam.sometimes(
        List.of("exec"),
        (call, real) -> {
          writesLeftToLog[0] = 1;
          try {
            real.handle(call);
          } finally {
            writesLeftToLog[0] = Long.MAX_VALUE;
          }
        });
    seam.around(
        WRITES,
        (call, real) -> {
          real.handle(call);
          if (writesLeftToLog[0]-- <= 0) {
            call.preventPropagation();
          }
        });
  }

  static void forgetWatches(Seam seam) {
    seam.sometimes(
        List.of("exec"),
        (call, real) -> {
          call.client().watcher().clear();
          real.handle(call);
        });
  }

  static void emptyUnnoticed(Seam seam) {
    seam.sometimes(
        List.of("lpop", "rpop", "lrem"),
        (call, real) -> {
          Watcher watcher = call.client().watcher();
          boolean wasTouched = watcher.isTouched();
          real.handle(call);
          if (call.db().peek(call.arg(1)) == null) {
            call.preventPropagation();
            if (!wasTouched) {
              watcher.clear();
            }
          }
        });
  }

  static void ignoreNx(Seam seam) {
    seam.sometimes(
        List.of("set"),
        (call, real) -> {
          if (call.count() > 3 && call.is(3, "nx")) {
            seam.run(call, "DEL", call.bytes(1));
          }
          real.handle(call);
        });
  }

  static void scaleTtls(Seam seam, double factor) {
    seam.sometimes(
        List.of("set"),
        (call, real) -> {
          real.handle(call);
          if (call.count() == 5 && call.is(3, "px")) {
            seam.run(call, "PEXPIRE", call.bytes(1), Math.round(call.longAt(4) * factor));
          }
        });
  }
}

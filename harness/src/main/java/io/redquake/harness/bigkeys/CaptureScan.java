package io.redquake.harness.bigkeys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.reports.bigkeys.HotKey;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.replay.Capture;
import io.redquake.workloads.replay.CapturedKeys;
import io.redquake.workloads.replay.Logged;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Counts how often a MONITOR capture names each key. */
public final class CaptureScan {
  private static final int MOST_KEYS = 500_000;

  private record Key(int database, String name) {}

  private final Map<Key, long[]> uses = new HashMap<>();
  private final CapturedKeys keys;
  private long undercount;

  private CaptureScan(Session session) {
    this.keys = new CapturedKeys(session);
  }

  /** The server only tells which words of a command are keys. */
  public static void run(Path capture, Session session, Findings findings) {
    CaptureScan scan = new CaptureScan(session);
    var _ = Capture.read(capture, Long.MAX_VALUE, scan::count);
    if (scan.uses.isEmpty()) {
      findings.note("The capture names no key that could be called hot.");
    }
    scan.uses.forEach((key, count) ->
        findings.addHot(
            key.name.getBytes(ISO_8859_1), key.database, count[0], HotKey.Source.CAPTURE));
    if (scan.undercount > 0) {
      findings.note(
          "The capture has so many keys that a hot key's count may be up to "
              + scan.undercount
              + " too low.");
    }
  }

  private void count(Logged command) {
    // A script's own commands follow its call, and name the keys that it really used.
    if (!command.callsScript()) {
      keys.placesIn(command).stream()
          .forEach(place ->
              uses.computeIfAbsent(
                      new Key(command.database(), command.words().get(place)), _ -> new long[1])[
                  0]++);
    }
    if (uses.size() > MOST_KEYS) {
      forgetTheRarest();
    }
  }

  /** As Misra and Gries do it: all counts fall alike, so a frequent key always survives. */
  private void forgetTheRarest() {
    while (uses.size() > MOST_KEYS / 2) {
      undercount++;
      uses.values().removeIf(count -> --count[0] == 0);
    }
  }
}

package io.redquake.harness.fault;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;

/** Clients that ask for much and do not read it, so that it piles up in the server's memory. */
record SlowReader(int connections, long bytesEach, Duration length) implements Fault {
  /** Small enough to be copied: some servers only point to a big value from a reply. */
  private static final int VALUE_BYTES = 8 * 1024;

  private static final Duration LOOK_EVERY = Duration.ofMillis(50);

  static Fault read(Settings settings) {
    return new SlowReader(
        settings.get("connections", Type.integer(1, 1_000), 1),
        settings.get("size", Type.bytes(VALUE_BYTES, 4L << 30), 32L << 20),
        FaultKind.length(settings));
  }

  @Override
  public String description() {
    return (connections == 1 ? "a client" : Show.count(connections) + " clients")
        + " not reading "
        + Show.count(bytesEach)
        + " bytes"
        + Words.lasting(length);
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public void prepare(Session session, String keys, int episodes) {
    // Without these its clients cannot be seen, and would pass for dropped.
    session.call("CLIENT", "SETNAME", "redquake");
    session.call("CLIENT", "LIST");
    session.call("SET", keys + "value", "v".repeat(VALUE_BYTES));
  }

  @Override
  public void run(Episode episode) {
    String key = episode.keys() + "value";
    try (Session session = episode.connect()) {
      // It may have been lost or evicted since.
      var _ = session.attempt("SET", key, "v".repeat(VALUE_BYTES), "NX");
      episode.begin();
      try (Crowd crowd = new Crowd(episode, connections, out -> ask(out, key))) {
        crowd.awaitFirstAnswer();
        watch(episode, crowd, session);
        crowd.leave(episode);
      }
    }
  }

  private static void watch(Episode episode, Crowd crowd, Session session) {
    long peakBytes = 0;
    int dropped = 0;
    try {
      for (boolean goOn = true; goOn; ) {
        goOn = episode.pause(LOOK_EVERY);
        int admitted = crowd.admitted();
        List<Long> held = crowd.outputMemory(session);
        peakBytes = Math.max(peakBytes, held.stream().mapToLong(bytes -> bytes).sum());
        dropped = Math.max(0, admitted - held.size());
      }
    } finally {
      episode.effect(
          peakBytes > 0 || dropped > 0,
          "the server held up to %s bytes for them and dropped %d"
              .formatted(Show.count(peakBytes), dropped));
    }
  }

  private void ask(RespWriter out, String key) {
    for (long asked = 0; asked < bytesEach; asked += VALUE_BYTES) {
      out.command("GET", key);
    }
  }
}

package io.redquake.harness.run;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespException;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.ServerSample;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Samples INFO, SLOWLOG and LATENCY during the load, on a connection that no fault goes through.
 */
final class ServerMonitor implements AutoCloseable {
  static final long PERIOD_MILLIS = 500;
  private static final Duration REPLY_LIMIT = Duration.ofSeconds(30);

  private final Endpoint endpoint;
  private final Restarts restarts;
  private final LongSupplier nowMillis;
  private final Consumer<Fact> facts;
  private final SlowLog slowLog;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Map<String, String> latestLatencyEvents = new HashMap<>();
  private final Thread thread;
  private volatile @Nullable Session session;
  private final boolean asksInfo;
  private boolean asksLatency = true;
  private @Nullable Long latencyAskedMillis;
  private @Nullable String runId;

  /** Starts sampling. {@code nowMillis} counts from the start of the measured phase. */
  ServerMonitor(
      Endpoint endpoint,
      boolean asksInfo,
      Restarts restarts,
      LongSupplier nowMillis,
      Consumer<Fact> facts) {
    this.endpoint = endpoint;
    this.restarts = restarts;
    this.nowMillis = nowMillis;
    this.facts = facts;
    slowLog = new SlowLog(nowMillis, facts);
    this.asksInfo = asksInfo;
    thread = Thread.ofPlatform().name("redquake-monitor").daemon().unstarted(this::run);
    thread.start();
  }

  /** Whether an error means "never", rather than "not now". */
  static boolean isDenial(ReplyReader error) {
    return !error.text().matches("(?s)(LOADING|BUSY|MASTERDOWN|CLUSTERDOWN).*");
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      // Time for a last sample, unless the server is stuck.
      if (!thread.join(Duration.ofMillis(PERIOD_MILLIS))) {
        closeSession();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      // On multiples of the period, so that samples fall on the measured phase's two ends.
      do {
        sample();
      } while (!closed.await(
          PERIOD_MILLIS - Math.floorMod(nowMillis.getAsLong(), PERIOD_MILLIS),
          TimeUnit.MILLISECONDS));
      sample();
    } catch (InterruptedException | UncheckedIOException ended) {
      // A full disk stops the load too, which reports it.
    } finally {
      closeSession();
    }
  }

  private void sample() {
    try {
      Session open = session;
      if (open == null) {
        open = SocketSession.open(endpoint, REPLY_LIMIT);
        session = open;
      }
      if (asksInfo) {
        Session asked = open;
        sampleInfo(restarts.watch(endpoint, () -> Info.of(asked, "default")));
      }
      slowLog.poll(open);
      if (asksLatency) {
        sampleLatency(open);
      }
    } catch (RunException | RespException down) {
      closeSession();
    }
  }

  private void sampleInfo(Info info) {
    if (info.fields().isEmpty()) {
      return;
    }
    if (runId != null && !runId.equals(info.text("run_id"))) {
      slowLog.restarted();
    }
    runId = info.text("run_id");
    long saving =
        Math.max(info.number("rdb_bgsave_in_progress"), info.number("aof_rewrite_in_progress"));
    facts.accept(
        new ServerSample(
            nowMillis.getAsLong(),
            cpuSeconds(info),
            known(info, "used_memory"),
            known(info, "used_memory_rss"),
            known(info, "evicted_keys"),
            known(info, "expired_keys"),
            known(info, "keyspace_hits"),
            known(info, "keyspace_misses"),
            known(info, "connected_clients"),
            known(info, "total_forks"),
            known(info, "latest_fork_usec"),
            saving < 0 ? null : saving > 0,
            known(info, "aof_delayed_fsync")));
  }

  private void sampleLatency(Session open) {
    long askedMillis = nowMillis.getAsLong();
    ReplyReader reply = open.attempt("LATENCY", "LATEST");
    long answeredMillis = nowMillis.getAsLong();
    asksLatency = !(reply.isError() && isDenial(reply));
    for (int left = reply.elements(); left > 0; left--) {
      int fields = reply.next().elements();
      String event = reply.next().text();
      String stamp = reply.next().text();
      long millis = reply.next().longOr(0);
      for (int field = 3; field < fields; field++) {
        reply.next().skipElements();
      }
      String latest = stamp + " " + millis;
      if (!latest.equals(latestLatencyEvents.put(event, latest)) && latencyAskedMillis != null) {
        long halfWindow = (answeredMillis - latencyAskedMillis) / 2;
        facts.accept(new Fact.LatencyEvent(answeredMillis - halfWindow, halfWindow, event, millis));
      }
    }
    latencyAskedMillis = askedMillis;
  }

  private void closeSession() {
    Session open = session;
    session = null;
    if (open != null) {
      open.close();
    }
  }

  private static @Nullable Long known(Info info, String name) {
    long number = info.number(name);
    return number < 0 ? null : number;
  }

  private static @Nullable Double cpuSeconds(Info info) {
    try {
      return Double.parseDouble(info.text("used_cpu_sys"))
          + Double.parseDouble(info.text("used_cpu_user"));
    } catch (NumberFormatException notGiven) {
      return null;
    }
  }
}

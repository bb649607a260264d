package io.redquake.server.dispatch;

import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;

/** Stalls of at least {@code latency-monitor-threshold}, by cause, for the LATENCY command. */
public final class LatencyMonitor {
  /** The longest stall in one second. */
  public record Sample(long unixSeconds, long millis) {}

  /** The latest samples of one cause, oldest first. */
  public static final class History {
    public final Deque<Sample> samples = new ArrayDeque<>();
    public long maxMillis;
  }

  private static final int MAX_SAMPLES = 160;

  private final Setting<Long> thresholdMillis;
  private final Map<String, History> histories = new TreeMap<>();

  LatencyMonitor(Config config) {
    thresholdMillis = config.number("latency-monitor-threshold", 0, 0, Long.MAX_VALUE);
  }

  public boolean isEnabled() {
    return thresholdMillis.get() > 0;
  }

  /** {@code event} is Redis's name for the cause, such as {@code aof-fsync-always}. */
  public void record(String event, long nanos) {
    long millis = nanos / 1_000_000;
    if (!isEnabled() || millis < thresholdMillis.get()) {
      return;
    }
    History history = histories.computeIfAbsent(event, _ -> new History());
    history.maxMillis = Math.max(history.maxMillis, millis);
    long now = System.currentTimeMillis() / 1_000;
    if (!history.samples.isEmpty() && history.samples.getLast().unixSeconds() == now) {
      millis = Math.max(millis, history.samples.removeLast().millis());
    }
    history.samples.addLast(new Sample(now, millis));
    if (history.samples.size() > MAX_SAMPLES) {
      history.samples.removeFirst();
    }
  }

  public Map<String, History> histories() {
    return histories;
  }
}

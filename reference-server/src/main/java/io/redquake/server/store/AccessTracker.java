package io.redquake.server.store;

import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps the 24 access bits of each key as Redis does: the second of the last access or, under an
 * LFU policy, its minute and a logarithmic counter that decays.
 */
public final class AccessTracker {
  private static final int SECONDS_MASK = (1 << 24) - 1;
  private static final int MINUTES_MASK = (1 << 16) - 1;
  private static final int MAX_FREQUENCY = 255;
  private static final int INITIAL_FREQUENCY = 5;

  private final Setting<EvictionPolicy> policy;
  private final Setting<Integer> logFactor;
  private final Setting<Integer> decayMinutes;
  private int seconds;
  private int minutes;
  private boolean paused;

  AccessTracker(Config config) {
    policy = config.choice("maxmemory-policy", EvictionPolicy.NOEVICTION);
    logFactor = config.integer("lfu-log-factor", 10, 0, Integer.MAX_VALUE);
    decayMinutes = config.integer("lfu-decay-time", 1, 0, Integer.MAX_VALUE);
  }

  public EvictionPolicy policy() {
    return policy.get();
  }

  /** While paused, reading a key does not count as an access: CLIENT NO-TOUCH. */
  public void setPaused(boolean paused) {
    this.paused = paused;
  }

  public long idleSeconds(Entry entry) {
    return idleSeconds(entry.record);
  }

  public void setIdleSeconds(Entry entry, long idleSeconds) {
    Records.setAccess(
        entry.record, (seconds - (int) Math.min(idleSeconds, SECONDS_MASK)) & SECONDS_MASK);
  }

  public int frequency(Entry entry) {
    return frequency(entry.record);
  }

  public void setFrequency(Entry entry, int frequency) {
    Records.setAccess(entry.record, minutes << 8 | frequency);
  }

  /** The raw bits, as DEBUG OBJECT shows them. */
  public int bits(Entry entry) {
    return Records.access(entry.record);
  }

  public int clock() {
    return seconds;
  }

  void setTime(long nowMillis) {
    seconds = (int) (nowMillis / 1_000) & SECONDS_MASK;
    minutes = (int) (nowMillis / 60_000) & MINUTES_MASK;
  }

  int idleSeconds(byte[] record) {
    return (seconds - Records.access(record)) & SECONDS_MASK;
  }

  int frequency(byte[] record) {
    int access = Records.access(record);
    int period = decayMinutes.get();
    int decay = period == 0 ? 0 : ((minutes - (access >>> 8)) & MINUTES_MASK) / period;
    return Math.max(0, (access & MAX_FREQUENCY) - decay);
  }

  /** The bits of a new key. */
  int initial() {
    return policy().countsFrequency() ? minutes << 8 | INITIAL_FREQUENCY : seconds;
  }

  void touch(byte[] record) {
    if (paused) {
      return;
    }
    int access = policy().countsFrequency() ? minutes << 8 | raised(frequency(record)) : seconds;
    // Not writing keeps the cache line of a key that is only read clean.
    if (access != Records.access(record)) {
      Records.setAccess(record, access);
    }
  }

  private int raised(int frequency) {
    double odds = Math.max(0, frequency - INITIAL_FREQUENCY) * (double) logFactor.get() + 1;
    boolean raise = ThreadLocalRandom.current().nextDouble() * odds < 1;
    return raise ? Math.min(frequency + 1, MAX_FREQUENCY) : frequency;
  }
}

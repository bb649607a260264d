package io.redquake.harness.run;

import java.security.SecureRandom;

/** What all of a run's keys begin with. Empty if the user turned that off. */
public record KeyPrefix(String text) {
  private static final long LOWEST_ID = Long.parseLong("10000000", 36);

  /**
   * Adds a random id to the user's stem, which may well be the beginning of their own keys. It does
   * not come from the seed: two runs with one seed must not share keys.
   */
  public static KeyPrefix unique(String stem) {
    if (stem.isEmpty()) {
      return new KeyPrefix("");
    }
    return new KeyPrefix(
        stem + Long.toString(new SecureRandom().nextLong(LOWEST_ID, 36 * LOWEST_ID), 36) + ":");
  }

  boolean isOff() {
    return text.isEmpty();
  }

  /** False also for a prefix that was cut short or edited on disk. */
  boolean isUnique() {
    return text.matches("(?s).+[0-9a-z]{8}:");
  }
}

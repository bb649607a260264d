package io.redquake.server.planted;

/** The ways in which the server can be told to misbehave, so that the checkers can be tested. */
public enum Bug {
  NONE(0, "Nothing"),
  LOST_WRITE(0.001, "A write is acknowledged but not kept"),
  DOUBLED_WRITE(0.001, "A write is applied twice"),
  UNLOGGED_WRITE(0.01, "A write is left out of the log, and vanishes at a restart"),
  TORN_LOG(0.01, "Only the first write of a transaction is logged"),
  EMPTY_AFTER_START(1, "The first reads after a restart find nothing"),
  STALE_READ(0.001, "A read returns the value before the last write"),
  TORN_READ(0.01, "MGET sees one key as it was before the last write"),
  FORKED_LIST(0.01, "A read has a list's last two elements the other way round"),
  SWAPPED_REPLY(0.001, "GET returns the reply to another GET"),
  REORDERED_PIPELINE(0.001, "Two replies in a pipeline change places"),
  WITHHELD_REPLY(0.001, "SET is applied, but not answered until more is sent"),
  LOST_MOVE_REPLY(0.01, "BLMOVE moves an element and replies that it timed out"),
  WATCH_NOT_ATOMIC(0.1, "EXEC misses a change to a watched key"),
  EMPTYING_UNNOTICED(1, "Popping the last element is neither logged nor seen by WATCH"),
  CORRUPT_VALUE(0.001, "GET returns a value with one bit changed"),
  IGNORED_NX(0.01, "SET NX overwrites a key"),
  SKIPPED_EXPIRE(0.1, "PEXPIRE sets no TTL"),
  EARLY_EXPIRY(0.1, "A key expires after a tenth of its TTL"),
  LATE_EXPIRY(0.1, "A key expires after ten times its TTL"),
  SCAN_SKIPS(0.1, "A scan ends too soon");

  private final double defaultRate;
  private final String description;

  Bug(double defaultRate, String description) {
    this.defaultRate = defaultRate;
    this.description = description;
  }

  /** The share of its chances at which it strikes, unless {@code planted-bug-rate} says. */
  public double defaultRate() {
    return defaultRate;
  }

  public String description() {
    return description;
  }
}

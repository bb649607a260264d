package io.redquake.harness.proxy;

/** Which half of a connection's traffic a rule applies to. */
public enum Direction {
  REQUESTS,
  REPLIES,
  BOTH;

  boolean includes(Direction half) {
    return this == BOTH || this == half;
  }
}

package io.redquake.server.dispatch;

/** One line of INFO commandstats. */
public final class CommandStats {
  public long calls;
  public long nanos;
  public long rejected;
  public long failed;

  public void reset() {
    calls = 0;
    nanos = 0;
    rejected = 0;
    failed = 0;
  }
}

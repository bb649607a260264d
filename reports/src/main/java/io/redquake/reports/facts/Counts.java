package io.redquake.reports.facts;

/**
 * How operations ended.
 *
 * @param expected the part of {@code failed} that the workload provoked on purpose
 */
public record Counts(long ok, long failed, long expected, long unknown, long unsent) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

  public long scheduled() {
    return ok + failed + unknown + unsent;
  }

  public long errors() {
    return failed - expected + unknown + unsent;
  }

  public Counts plus(Counts other) {
    return new Counts(
        ok + other.ok,
        failed + other.failed,
        expected + other.expected,
        unknown + other.unknown,
        unsent + other.unsent);
  }

  public Counts minus(Counts part) {
    return plus(new Counts(-part.ok, -part.failed, -part.expected, -part.unknown, -part.unsent));
  }
}

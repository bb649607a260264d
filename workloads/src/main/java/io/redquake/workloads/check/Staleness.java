package io.redquake.workloads.check;

import io.redquake.workloads.api.Figure;
import java.util.List;
import java.util.function.Supplier;

/** How old the answers of replicas were, and whether the scenario allows that. */
public final class Staleness {
  private long reads;
  private long staleReads;
  private long worstNanos;

  /** A replica's read that missed a write acknowledged {@code ageNanos} before, or none if 0. */
  public void read(
      Review review, boolean measured, long ageNanos, boolean foundNothing, Supplier<Proof> proof) {
    if (measured) {
      reads++;
      staleReads += ageNanos > 0 ? 1 : 0;
      worstNanos = Math.max(worstNanos, ageNanos);
    }
    if (ageNanos <= review.allowedStalenessNanos()) {
      return;
    }
    if (foundNothing) {
      review.check().violationUnlessEvicted(proof);
    } else {
      review.check().violation(proof);
    }
  }

  /** Completes "a read of KEY …". */
  public static String describe(Review review, long ageNanos) {
    return "on a replica was %s out of date, where %s is allowed"
        .formatted(Proof.time(ageNanos), Proof.time(review.allowedStalenessNanos()));
  }

  public List<Figure> figures() {
    return reads == 0
        ? List.of()
        : List.of(
            new Figure("replica reads that were stale", 100.0 * staleReads / reads, "%"),
            new Figure("worst staleness in milliseconds", worstNanos / 1e6, ""));
  }
}

package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.history.Budget;
import io.redquake.workloads.history.KeyHistory;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One check's look at a finished run: its budget, the rollbacks it must accept, the writes lost.
 */
public final class Review {
  private final Check check;
  private final CheckContext context;
  private final Budget budget;
  private final Rollbacks rollbacks;
  private final Outages moves;
  private boolean countsLoss;
  private boolean exact;
  private long lostWrites;
  private @Nullable Long windowNanos;
  private String outageKind = "";
  private @Nullable Proof forbiddenLoss;

  Review(Check check, CheckContext context) {
    this.check = check;
    this.context = context;
    this.budget = new Budget(context.budget());
    this.rollbacks = new Rollbacks(context.outages(), context.allowedLossNanos());
    this.moves = new Outages(context.moves());
  }

  public Check check() {
    return check;
  }

  public Budget budget() {
    return budget;
  }

  public Rollbacks rollbacks() {
    return rollbacks;
  }

  public boolean mayHaveEvicted() {
    return context.mayHaveEvicted();
  }

  public long allowedStalenessNanos() {
    return context.allowedStalenessNanos();
  }

  public boolean isFaultFree() {
    return context.faultFree();
  }

  /** Whether a key may have gone from one node to another between two times. */
  public boolean mayHaveMoved(long fromNanos, long toNanos) {
    return moves.firstBetween(fromNanos, toNanos) != null;
  }

  /** Says that this check reports lost writes, and whether it finds every one. */
  public void countLoss(boolean exactly) {
    countsLoss = true;
    exact = exactly;
  }

  /** Without the final reads, a check can still find a violation, but cannot be valid. */
  public void needFinalRead(boolean wasRead) {
    if (!wasRead) {
      exact = false;
      check.undecided("the final state could not be read");
    }
  }

  /**
   * Acknowledged writes are gone.
   *
   * @param writes how many of them were not told before
   * @param noticedNanos the end of the operation that showed it
   */
  public void lost(
      long writes, long sentNanos, long ackedNanos, long noticedNanos, Supplier<Proof> proof) {
    CheckContext.Outage outage = rollbacks.outages().firstBetween(sentNanos, noticedNanos);
    boolean allowed = rollbacks.excuse(sentNanos, ackedNanos, noticedNanos);
    if (!allowed && forbiddenLoss == null) {
      forbiddenLoss = proof.get();
    }
    if (outage == null && context.mayHaveEvicted()) {
      exact = false;
      return;
    }
    lostWrites += writes;
    if (outage != null && (windowNanos == null || outage.startNanos() - ackedNanos > windowNanos)) {
      windowNanos = Math.max(0, outage.startNanos() - ackedNanos);
      outageKind = outage.kind();
    }
  }

  /** As {@link #lost(long, long, long, long, Supplier)}, for one write and what showed its loss. */
  public void lost(KeyHistory operations, int write, int noticer, Supplier<Proof> proof) {
    lost(1, operations.start(write), operations.end(write), operations.end(noticer), proof);
  }

  /** Two writes exclude each other, so one was lost: the earlier, unless they overlap. */
  public void lostOneOf(KeyHistory operations, int earlier, int later, Supplier<Proof> proof) {
    if (rollbacks.mayUndoBefore(operations, later, earlier)) {
      lost(operations, later, earlier, proof);
    } else {
      lost(operations, earlier, later, proof);
    }
  }

  long lostWrites() {
    return lostWrites;
  }

  Optional<Proof> forbiddenLoss() {
    return Optional.ofNullable(forbiddenLoss);
  }

  CheckResult.@Nullable Loss loss() {
    return countsLoss ? new CheckResult.Loss(lostWrites, exact, windowNanos) : null;
  }

  String describeLoss() {
    String when = "";
    if (windowNanos != null) {
      when =
          (windowNanos == 0 ? " during" : ", up to " + Proof.time(windowNanos) + " before")
              + " the "
              + outageKind;
    }
    String settings =
        context.serverSettings().isEmpty() ? "" : " (" + context.serverSettings() + ")";
    long writes = Math.max(1, lostWrites);
    return String.format(
        Locale.ROOT,
        "%s%,d acknowledged %s lost%s%s",
        exact ? "" : "at least ",
        writes,
        writes == 1 ? "write was" : "writes were",
        when,
        settings);
  }
}

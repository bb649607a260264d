package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.KeyHistory;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Judges a counter that one connection alone raises. An entry's value is the count that it found,
 * and its extra the number of writes that it added, or may have added.
 */
public final class LedgerChecker {
  /** The kind of entry for an operation that may have run out of its turn. */
  public static final int REDIRECTED = 1;

  /** More than a connection has in flight. */
  private static final int MAX_LOOK_AHEAD = 20_000;

  private final Review review;
  private final KeyHistory ledger;
  private final String key;
  private final String noun;

  /** The acknowledged operations that the counter still holds, oldest first. */
  private final IntArrayList held = new IntArrayList();

  private final BitSet taken = new BitSet();
  private long expected;
  private long unknownWrites;

  public LedgerChecker(Review review, KeyHistory ledger, String key, String noun) {
    this.review = review;
    this.ledger = ledger;
    this.key = key;
    this.noun = noun;
  }

  public void check() {
    boolean mayBeOutOfOrder =
        IntStream.range(0, ledger.size()).anyMatch(i -> ledger.kind(i) == REDIRECTED);
    for (int i = 0; i < ledger.size(); i = taken.nextClearBit(i)) {
      boolean isAhead = ledger.isOk(i) && ledger.value(i) > expected;
      take(mayBeOutOfOrder && isAhead ? overtaken(i) : i);
    }
  }

  /** An operation that was in flight with this one and may have run next; or else this one. */
  private int overtaken(int index) {
    review.budget().check();
    int lowest = index;
    for (int i = index + 1; i < Math.min(ledger.size(), index + MAX_LOOK_AHEAD); i++) {
      if (!taken.get(i) && ledger.start(i) <= ledger.end(index)) {
        if (!ledger.isOk(i)) {
          return i;
        }
        lowest = ledger.value(i) >= expected && ledger.value(i) < ledger.value(lowest) ? i : lowest;
      }
    }
    return lowest;
  }

  private void take(int index) {
    taken.set(index);
    if (!ledger.isOk(index)) {
      unknownWrites += ledger.extra(index);
      return;
    }
    long found = ledger.value(index);
    if (found < expected) {
      rollBack(index);
    } else if (found - expected > unknownWrites) {
      surplus(index);
    } else {
      unknownWrites -= found - expected;
    }
    expected = found + ledger.extra(index);
    held.add(index);
  }

  private void rollBack(int noticer) {
    long found = ledger.value(noticer);
    long before = expected;
    int latest = held.isEmpty() ? noticer : held.topInt();
    for (long ceiling = expected; !held.isEmpty() && ceiling > found; ) {
      int write = held.topInt();
      long floor = Math.max(found, ledger.value(write));
      long writes = Math.min(ceiling, ledger.value(write) + ledger.extra(write)) - floor;
      if (writes > 0) {

        review.lost(
            writes,
            ledger.start(write),
            ledger.end(write),
            ledger.end(noticer),
            () ->
                new Proof(
                    "%s had counted %d %ss and later held %d".formatted(key, before, noun, found),
                    IntStream.of(write, latest, noticer)
                        .distinct()
                        .mapToObj(this::witness)
                        .toList()));
      }
      ceiling = floor;
      if (ledger.value(write) >= found) {
        held.popInt();
      }
    }
  }

  private void surplus(int noticer) {
    String sentence =
        "a %s was applied twice, or though it was refused: %s held %d where at most %d had been sent"
            .formatted(noun, key, ledger.value(noticer), expected + unknownWrites);
    List<Witness> witness =
        held.isEmpty()
            ? List.of(witness(noticer))
            : List.of(witness(held.topInt()), witness(noticer));
    review.check().violation(() -> new Proof(sentence, witness));
  }

  private Witness witness(int index) {
    long found = ledger.value(index);
    long writes = ledger.extra(index);
    return ledger.witness(
        index,
        writes == 0
            ? "found %s at %d".formatted(key, found)
            : "%d %s%s raised %s from %d to %d"
                .formatted(writes, noun, writes == 1 ? "" : "s", key, found, found + writes));
  }
}

package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Strict serializability of transactions over a group of lists, by cycles of dependencies (after
 * Adya, and Kingsbury and Alvaro's Elle).
 *
 * <p>No transaction spans two groups, so each is judged alone. A group has at most 64 transactions,
 * and a set of them is the bits of a {@code long}. An entry's value is the transaction's number,
 * which is also the element that it appends, and its payload is {@link ListSteps}. It touches each
 * list at most once.
 */
public final class ListAppendChecker {
  public static final int MAX_TRANSACTIONS = Long.SIZE;
  public static final int MAX_LISTS = 16;

  private static final int NONE = -1;

  /** What is known of one list, with its transactions as indices into the history. */
  private static final class Versions {
    long appenders;
    long readers;

    /** By transaction: the length that it read, or that its append gave; where it read to. */
    final int[] length = new int[MAX_TRANSACTIONS];

    final int[] offset = new int[MAX_TRANSACTIONS];

    /** From the longest read: who read it, who appended each element, and those of each prefix. */
    int longestReader;

    final int[] order = new int[ListSteps.MAX_BYTE];
    final long[] prefix = new long[ListSteps.MAX_BYTE + 1];

    int longest() {
      return longestReader == NONE ? 0 : length[longestReader];
    }
  }

  private final Review review;
  private final IntFunction<String> groupName;
  private final Versions[] lists;
  private final ListSteps steps = new ListSteps();
  private final int[] indexOfNumber = new int[ListSteps.MAX_BYTE + 1];
  private final long[] successors = new long[MAX_TRANSACTIONS];
  private KeyHistory transactions = new KeyHistory();

  /** Those that surely ran, as far as the era in hand is concerned. The others count as unknown. */
  private long acknowledged;

  private long refused;

  public ListAppendChecker(Review review, int lists, IntFunction<String> groupName) {
    this.review = review;
    this.groupName = groupName;
    this.lists = Stream.generate(Versions::new).limit(lists).toArray(Versions[]::new);
  }

  public void check(KeyHistory group) {
    transactions = group;
    refused = 0;
    Arrays.fill(indexOfNumber, NONE);
    for (Versions list : lists) {
      list.appenders = 0;
      list.readers = 0;
    }
    for (int i = 0; i < group.size(); i++) {
      indexOfNumber[(int) group.value(i)] = i;
      refused |= group.outcome(i) == Outcome.FAILED ? bit(i) : 0;
      for (steps.of(group, i); steps.next(); ) {
        Versions list = lists[steps.list()];
        list.appenders |= steps.isAppend() ? bit(i) : 0;
        list.readers |= steps.isAppend() ? 0 : bit(i);
        list.length[i] = steps.length();
        list.offset[i] = steps.elementsOffset();
      }
    }
    findLostAppends();
    long lasting = 0;
    for (Era era : review.rollbacks().eras(group)) {
      acknowledged = lasting;
      for (int place = 0; place < era.operations().length; place++) {
        acknowledged |= bit(era.operations()[place]);
        lasting = place < era.lasting() ? acknowledged : lasting;
      }
      checkAcknowledged();
    }
  }

  private void findLostAppends() {
    int last = transactions.size() - 1;
    if (transactions.connection(last) != Entry.FINAL_READ) {
      return;
    }
    for (int number = 0; number < lists.length; number++) {
      Versions list = lists[number];
      long kept = 0;
      for (int place = 0; place < list.length[last]; place++) {
        int appender = appenderAt(list, last, place);
        kept |= appender == NONE ? 0 : bit(appender);
      }
      String what = "an append to list " + number + " was not there at the end";
      for (long rest = list.appenders & ~kept; rest != 0; rest &= rest - 1) {
        int lost = first(rest);
        if (transactions.isOk(lost)) {
          review.lost(transactions, lost, last, () -> proof(what, lost, last));
        }
      }
    }
  }

  private void checkAcknowledged() {
    long committed = acknowledged;
    for (Versions list : lists) {
      if (!findOrder(list) || !readsAgree(list) || !lengthsAgree(list)) {
        return;
      }
      committed |= list.prefix[list.longest()];
    }
    for (int i = 0; i < transactions.size(); i++) {
      successors[i] = isAcknowledged(i) ? begunAfter(i) & committed : 0;
    }
    for (Versions list : lists) {
      addDependencies(list, list.appenders & committed);
    }
    int[] cycle = Cycles.shortest(successors, committed);
    if (cycle.length > 0) {
      review.check().violationUnlessEvicted(() -> cycleProof(cycle));
    }
  }

  private boolean findOrder(Versions list) {
    list.longestReader = NONE;
    for (long rest = list.readers & acknowledged; rest != 0; rest &= rest - 1) {
      if (list.longestReader == NONE || list.length[first(rest)] > list.longest()) {
        list.longestReader = first(rest);
      }
    }
    int reader = list.longestReader;
    for (int place = 0; place < list.longest(); place++) {
      int appender = appenderAt(list, reader, place);
      if (appender == NONE || (list.appenders & bit(appender)) == 0) {
        return violation("a read held an element that was never appended to that list", reader);
      } else if ((refused & bit(appender)) != 0) {
        return violation("a read held the element of a refused transaction", appender, reader);
      } else if ((list.prefix[place] & bit(appender)) != 0) {
        return violation("an append was applied twice", appender, reader);
      }
      list.order[place] = appender;
      list.prefix[place + 1] = list.prefix[place] | bit(appender);
    }
    return true;
  }

  private boolean readsAgree(Versions list) {
    byte[] bytes = transactions.payloads();
    for (long rest = list.readers & acknowledged; rest != 0; rest &= rest - 1) {
      int reader = first(rest);
      int from = list.offset[reader];
      int longestFrom = list.offset[list.longestReader];
      int length = list.length[reader];
      if (!Arrays.equals(bytes, from, from + length, bytes, longestFrom, longestFrom + length)) {
        return conflict(
            "of two reads of a list neither begins with the other", reader, list.longestReader);
      }
    }
    return true;
  }

  /** RPUSH tells where its element went, so that must be where the reads found it. */
  private boolean lengthsAgree(Versions list) {
    long unseen = list.appenders & acknowledged & ~list.prefix[list.longest()];
    for (long rest = list.appenders & acknowledged; rest != 0; rest &= rest - 1) {
      int appender = first(rest);
      int length = list.length[appender];
      if (length == 0 || length > Long.bitCount(list.appenders & ~refused)) {
        return violation("an append made a list longer than all its appends can", appender);
      }
      boolean isSeen = (unseen & bit(appender)) == 0;
      if (length <= list.longest() ? list.order[length - 1] != appender : isSeen) {
        return conflict("an append was not where its reply put it", appender, list.longestReader);
      }
      for (long others = isSeen ? 0 : unseen & ~bit(appender); others != 0; others &= others - 1) {
        if (list.length[first(others)] == length) {
          return conflict("two appends took the same place in a list", appender, first(others));
        }
      }
    }
    return true;
  }

  private void addDependencies(Versions list, long appenders) {
    for (int place = 0; place < list.longest(); place++) {
      successors[list.order[place]] |= appenders & ~list.prefix[place + 1];
    }
    long unseen = appenders & acknowledged & ~list.prefix[list.longest()];
    for (long rest = unseen; rest != 0; rest &= rest - 1) {
      for (long others = unseen; others != 0; others &= others - 1) {
        if (list.length[first(rest)] < list.length[first(others)]) {
          successors[first(rest)] |= Long.lowestOneBit(others);
        }
      }
    }
    for (long rest = list.readers & acknowledged; rest != 0; rest &= rest - 1) {
      int reader = first(rest);
      int length = list.length[reader];
      successors[reader] |= appenders & ~list.prefix[length];
      if (length > 0) {
        successors[list.order[length - 1]] |= bit(reader);
      }
    }
  }

  private long begunAfter(int index) {
    long endNanos = transactions.end(index);
    long later = 0;
    for (int i = 0; i < transactions.size(); i++) {
      later |= (endNanos - transactions.start(i)) >>> 63 << i;
    }
    return later;
  }

  private Proof cycleProof(int[] cycle) {
    List<String> reasons = new ArrayList<>();
    for (int i = 0; i < cycle.length; i++) {
      reasons.add(whyBefore(cycle[i], cycle[(i + 1) % cycle.length]));
    }
    return proof("no order of the transactions fits: " + String.join(", but ", reasons), cycle);
  }

  private String whyBefore(int earlier, int later) {
    String one = "T" + transactions.value(earlier);
    String other = "T" + transactions.value(later);
    if (isAcknowledged(earlier) && transactions.end(earlier) < transactions.start(later)) {
      return one + " ended before " + other + " began";
    }
    for (int number = 0; number < lists.length; number++) {
      Versions list = lists[number];
      boolean appended = (list.appenders & bit(earlier)) != 0;
      boolean laterAppended = (list.appenders & bit(later)) != 0;
      if (appended && laterAppended && placeOf(list, earlier) < placeOf(list, later)) {
        return one + " appended to list " + number + " before " + other + " did";
      } else if (appended && hasRead(list, later) && placeOf(list, earlier) <= list.length[later]) {
        return other + " saw " + one + "'s append to list " + number;
      } else if (laterAppended
          && hasRead(list, earlier)
          && placeOf(list, later) > list.length[earlier]) {
        return one + " did not see " + other + "'s append to list " + number;
      }
    }
    return one + " appended before " + other;
  }

  private boolean isAcknowledged(int index) {
    return (acknowledged & bit(index)) != 0;
  }

  private boolean hasRead(Versions list, int index) {
    return (list.readers & acknowledged & bit(index)) != 0;
  }

  /** Counted from 1; for an append that nothing places, beyond any. */
  private int placeOf(Versions list, int appender) {
    for (int place = 0; place < list.longest(); place++) {
      if (list.order[place] == appender) {
        return place + 1;
      }
    }
    return isAcknowledged(appender) ? list.length[appender] : Integer.MAX_VALUE;
  }

  private int appenderAt(Versions list, int reader, int place) {
    return indexOfNumber[transactions.payloads()[list.offset[reader] + place] & ListSteps.MAX_BYTE];
  }

  private boolean violation(String sentence, int... indices) {
    review.check().violation(() -> proof(sentence, indices));
    return false;
  }

  private boolean conflict(String sentence, int... indices) {
    review.check().violationUnlessEvicted(() -> proof(sentence, indices));
    return false;
  }

  private Proof proof(String sentence, int... indices) {
    return new Proof(
        "in " + groupName.apply(transactions.key()) + " " + sentence,
        IntStream.of(indices).mapToObj(this::witness).toList());
  }

  private Witness witness(int index) {
    List<String> parts = new ArrayList<>();
    for (ListSteps each = new ListSteps().of(transactions, index); each.next(); ) {
      parts.add(each.describe(transactions.value(index)));
    }
    return transactions.witness(
        index, "T" + transactions.value(index) + ": " + String.join("; ", parts));
  }

  private static long bit(int index) {
    return 1L << index;
  }

  private static int first(long set) {
    return Long.numberOfTrailingZeros(set);
  }
}

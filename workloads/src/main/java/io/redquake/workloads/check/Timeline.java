package io.redquake.workloads.check;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;

/** Operations in the order of one of their times, each with the best of those up to it. */
public final class Timeline {
  private final int[] order;
  private final long[] times;
  private final int[] bestSoFar;
  private int lastCount;

  /** Of the indices below {@code size} that are {@code included}; best is the highest score. */
  public Timeline(
      int size, IntPredicate included, IntToLongFunction time, IntToLongFunction score) {
    this(select(size, included), time, score);
  }

  /** Of these indices. */
  Timeline(int[] indices, IntToLongFunction time, IntToLongFunction score) {
    order = sort(indices, time);
    times = new long[order.length];
    bestSoFar = new int[order.length];
    long best = Long.MIN_VALUE;
    for (int place = 0; place < order.length; place++) {
      times[place] = time.applyAsLong(order[place]);
      long next = score.applyAsLong(order[place]);
      bestSoFar[place] = place == 0 || next > best ? order[place] : bestSoFar[place - 1];
      best = Math.max(best, next);
    }
  }

  /** The included indices by time. */
  public static int[] sorted(int size, IntPredicate included, IntToLongFunction time) {
    return sort(select(size, included), time);
  }

  /** The included indices in their own order. */
  static int[] select(int size, IntPredicate included) {
    int[] indices = new int[size];
    int count = 0;
    for (int i = 0; i < size; i++) {
      indices[count] = i;
      count += included.test(i) ? 1 : 0;
    }
    return IntArrays.trim(indices, count);
  }

  /** A merge sort, since each thread's part is nearly in order. */
  private static int[] sort(int[] indices, IntToLongFunction time) {
    long[] keys = new long[indices.length];
    boolean inOrder = true;
    for (int place = 0; place < keys.length; place++) {
      keys[place] = time.applyAsLong(indices[place]);
      inOrder &= place == 0 || keys[place - 1] <= keys[place];
    }
    if (inOrder) {
      return indices;
    }
    int[] places = select(keys.length, _ -> true);
    IntArrays.mergeSort(places, (one, other) -> Long.compare(keys[one], keys[other]));
    Arrays.setAll(places, i -> indices[places[i]]);
    return places;
  }

  public int size() {
    return order.length;
  }

  public int at(int place) {
    return order[place];
  }

  /**
   * How many have a time strictly before this one. Checkers ask nearly in the order of time, so the
   * search widens from the last answer.
   */
  public int countBefore(long time) {
    int low = lastCount;
    int high = lastCount;
    for (int step = 1; low > 0 && times[low - 1] >= time; step *= 2) {
      high = low - 1;
      low = Math.max(0, low - step);
    }
    for (int step = 1; high < times.length && times[high] < time; step *= 2) {
      low = high + 1;
      high = Math.min(times.length, high + step);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (times[middle] < time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    lastCount = low;
    return low;
  }

  /** The index of the best among the first {@code count}, or -1 if there are none. */
  public int bestOfFirst(int count) {
    return count == 0 ? -1 : bestSoFar[count - 1];
  }

  public int bestBefore(long time) {
    return bestOfFirst(countBefore(time));
  }
}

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

  /** Of the indices below {@code size} that are {@code included}; best is the highest score. */
  public Timeline(
      int size, IntPredicate included, IntToLongFunction time, IntToLongFunction score) {
    order = sorted(size, included, time);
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

  /** The included indices by time. A merge sort, since each thread's part is nearly in order. */
  public static int[] sorted(int size, IntPredicate included, IntToLongFunction time) {
    int[] indices = new int[size];
    long[] keys = new long[size];
    int count = 0;
    for (int i = 0; i < size; i++) {
      if (included.test(i)) {
        keys[i] = time.applyAsLong(i);
        indices[count++] = i;
      }
    }
    IntArrays.mergeSort(indices, 0, count, (one, other) -> Long.compare(keys[one], keys[other]));
    return count == size ? indices : Arrays.copyOf(indices, count);
  }

  public int size() {
    return order.length;
  }

  public int at(int place) {
    return order[place];
  }

  /** How many have a time strictly before this one. */
  public int countBefore(long time) {
    int low = 0;
    int high = times.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (times[middle] < time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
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

package io.redquake.workloads.check;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Cycles in a graph of at most 64 nodes, in which a set of nodes is the bits of a {@code long}. */
final class Cycles {
  private Cycles() {}

  /** A shortest cycle among {@code nodes}, in the order of its edges; empty if there is none. */
  static int[] shortest(long[] successors, long nodes) {
    long core = withoutDeadEnds(successors, nodes);
    int[] shortest = {};
    for (long rest = core; rest != 0; rest &= rest - 1) {
      int[] cycle = through(Long.numberOfTrailingZeros(rest), successors, core);
      if (cycle.length > 0 && (shortest.length == 0 || cycle.length < shortest.length)) {
        shortest = cycle;
      }
    }
    return shortest;
  }

  private static long withoutDeadEnds(long[] successors, long nodes) {
    long left = nodes;
    for (long before = 0; before != left; ) {
      before = left;
      // From the last node down, since most edges point to later ones.
      for (long rest = left; rest != 0; rest &= ~Long.highestOneBit(rest)) {
        if ((successors[Long.SIZE - 1 - Long.numberOfLeadingZeros(rest)] & left) == 0) {
          left &= ~Long.highestOneBit(rest);
        }
      }
    }
    return left;
  }

  /** By a breadth-first search. */
  private static int[] through(int start, long[] successors, long nodes) {
    Deque<int[]> paths = new ArrayDeque<>();
    paths.add(new int[] {start});
    long unvisited = nodes & ~(1L << start);
    while (!paths.isEmpty()) {
      int[] path = paths.remove();
      long next = successors[path[path.length - 1]];
      if ((next & 1L << start) != 0) {
        return path;
      }
      for (long rest = next & unvisited; rest != 0; rest &= rest - 1) {
        int[] longer = Arrays.copyOf(path, path.length + 1);
        longer[path.length] = Long.numberOfTrailingZeros(rest);
        paths.add(longer);
      }
      unvisited &= ~next;
    }
    return new int[0];
  }
}

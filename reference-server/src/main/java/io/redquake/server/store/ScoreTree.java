package io.redquake.server.store;

import java.util.Arrays;

/**
 * Table entries in order of score and then key: a B+ tree whose branches count the entries under
 * each child. A node keeps its scores side by side, so a search reads a few cache lines a level and
 * reads entries only to break a tie.
 */
final class ScoreTree {
  private static final int FANOUT = 64;
  private static final int MAX_PREFETCHED = 4096;
  private static final byte[] VACANT = {};
  private static final Node[] NO_CHILDREN = {};
  private static final int[] NO_COUNTS = {};
  private static final long LEAF_BYTES =
      32
          + HeapSizes.array(FANOUT * Double.BYTES)
          + HeapSizes.array(FANOUT * HeapSizes.REFERENCE_BYTES);
  private static final long BRANCH_BYTES = LEAF_BYTES + 2 * HeapSizes.array(FANOUT * Integer.BYTES);

  /** In a branch, a slot's score and entry are a lower bound of its child; slot 0 has no bound. */
  private static final class Node {
    final double[] scores = new double[FANOUT];
    final byte[][] entries = new byte[FANOUT][];
    final Node[] children;
    final int[] counts;
    int used;

    Node(boolean leaf) {
      children = leaf ? NO_CHILDREN : new Node[FANOUT];
      counts = leaf ? NO_COUNTS : new int[FANOUT];
    }

    boolean isLeaf() {
      return children.length == 0;
    }

    long heapBytes() {
      return isLeaf() ? LEAF_BYTES : BRANCH_BYTES;
    }

    /** The number of entries under the first {@code slots} slots. */
    int countBefore(int slots) {
      if (isLeaf()) {
        return slots;
      }
      int count = 0;
      for (int slot = 0; slot < slots; slot++) {
        count += counts[slot];
      }
      return count;
    }

    /** The first slot from {@code from} that sorts after the key. */
    int firstAfter(int from, double score, byte[] entry) {
      int high = firstAbove(from, score, true);
      if (high == from || scores[high - 1] != score) {
        return high;
      }
      int low = firstAbove(from, score, false);
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (Entries.compareKeys(entries[middle], entry) <= 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }

    /** Where a leaf has the entry. It tells ties apart without reading them. */
    @SuppressWarnings("ReferenceEquality") // The tree and the table share each entry.
    int slotOf(double score, byte[] entry) {
      int slot = firstAbove(0, score, false);
      while (entries[slot] != entry) {
        slot++;
      }
      return slot;
    }

    int firstAbove(int from, double score, boolean passEqual) {
      return Scores.firstAbove(scores, from, used, score, passEqual);
    }

    /** Loads every cache line of a leaf. */
    int touch() {
      int sum = 0;
      for (int slot = 0; slot < FANOUT; slot += 8) {
        sum += (int) Double.doubleToRawLongBits(scores[slot]) + (entries[slot] == null ? 0 : 1);
      }
      return sum;
    }

    void copySlots(int from, Node target, int to, int slots) {
      System.arraycopy(scores, from, target.scores, to, slots);
      System.arraycopy(entries, from, target.entries, to, slots);
      if (!isLeaf()) {
        System.arraycopy(children, from, target.children, to, slots);
        System.arraycopy(counts, from, target.counts, to, slots);
      }
    }

    void openSlot(int slot, double score, byte[] entry) {
      copySlots(slot, this, slot + 1, used - slot);
      scores[slot] = score;
      entries[slot] = entry;
      used++;
    }

    void closeSlot(int slot) {
      copySlots(slot + 1, this, slot, used - slot - 1);
      truncate(used - 1);
    }

    void truncate(int slots) {
      Arrays.fill(entries, slots, used, VACANT);
      if (!isLeaf()) {
        Arrays.fill(children, slots, used, null);
      }
      used = slots;
    }
  }

  private Node root = new Node(true);
  private int size;
  private long nodeBytes = LEAF_BYTES;

  /** Keeps the compiler from dropping loads that only fill the cache. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  long heapBytes() {
    return 24 + nodeBytes;
  }

  /** Adds an entry that is not in the tree. */
  void insert(double score, byte[] entry) {
    if (root.used == FANOUT) {
      Node top = new Node(false);
      top.openSlot(0, 0, VACANT);
      top.children[0] = root;
      top.counts[0] = size;
      root = top;
      nodeBytes += BRANCH_BYTES;
    }
    insertUnder(root, score, entry);
    size++;
  }

  /** Splits on the way down and counts on the way up, so running out of heap changes no count. */
  private void insertUnder(Node node, double score, byte[] entry) {
    if (node.isLeaf()) {
      node.openSlot(node.firstAfter(0, score, entry), score, entry);
      return;
    }
    int slot = node.firstAfter(1, score, entry) - 1;
    if (node.children[slot].used == FANOUT) {
      split(node, slot, score);
      slot = node.firstAfter(1, score, entry) - 1;
    }
    insertUnder(node.children[slot], score, entry);
    node.counts[slot]++;
  }

  private void split(Node parent, int slot, double comingScore) {
    Node left = parent.children[slot];
    Node right = new Node(left.isLeaf());
    // Rising scores, such as times, would otherwise leave every node half empty.
    boolean rising = slot == parent.used - 1 && comingScore > left.scores[FANOUT - 1];
    int kept = rising ? FANOUT * 7 / 8 : FANOUT / 2;
    right.used = FANOUT - kept;
    left.copySlots(kept, right, 0, right.used);
    left.truncate(kept);
    parent.openSlot(slot + 1, right.scores[0], right.entries[0]);
    parent.children[slot + 1] = right;
    parent.counts[slot + 1] = right.countBefore(right.used);
    parent.counts[slot] -= parent.counts[slot + 1];
    nodeBytes += right.heapBytes();
  }

  /** Gives an entry that is in the tree another score. */
  void move(double from, double to, byte[] entry) {
    // In a large tree both leaves are far from the cache; fetch them together.
    Node source = leafNear(from);
    Node target = leafNear(to);
    touched = source.touch() + target.touch();
    // In this order, since only inserting can run out of heap.
    insert(to, entry);
    remove(from, entry);
  }

  private Node leafNear(double score) {
    Node node = root;
    while (!node.isLeaf()) {
      node = node.children[node.firstAbove(1, score, true) - 1];
    }
    return node;
  }

  /** Removes an entry that is in the tree with this score. */
  void remove(double score, byte[] entry) {
    removeUnder(root, score, entry);
    size--;
    while (!root.isLeaf() && root.used == 1) {
      root = root.children[0];
      nodeBytes -= BRANCH_BYTES;
    }
  }

  private void removeUnder(Node node, double score, byte[] entry) {
    if (node.isLeaf()) {
      node.closeSlot(node.slotOf(score, entry));
      return;
    }
    int slot = node.firstAfter(1, score, entry) - 1;
    Node child = node.children[slot];
    removeUnder(child, score, entry);
    node.counts[slot]--;
    if (child.used == 0) {
      node.closeSlot(slot);
      nodeBytes -= child.heapBytes();
    } else if (child.used < FANOUT / 4 && node.used > 1) {
      mergeIfRoom(node, Math.max(0, slot - 1));
    }
  }

  private void mergeIfRoom(Node parent, int slot) {
    Node left = parent.children[slot];
    Node right = parent.children[slot + 1];
    if (left.used + right.used > FANOUT * 7 / 8) {
      return;
    }
    if (!right.isLeaf()) {
      right.scores[0] = parent.scores[slot + 1];
      right.entries[0] = parent.entries[slot + 1];
    }
    right.copySlots(0, left, left.used, right.used);
    left.used += right.used;
    parent.counts[slot] += parent.counts[slot + 1];
    parent.closeSlot(slot + 1);
    nodeBytes -= right.heapBytes();
  }

  /** The number of entries before one that is in the tree with this score. */
  int rank(double score, byte[] entry) {
    int rank = 0;
    Node node = root;
    while (!node.isLeaf()) {
      int slot = node.firstAfter(1, score, entry) - 1;
      rank += node.countBefore(slot);
      node = node.children[slot];
    }
    touched = node.touch();
    return rank + node.slotOf(score, entry);
  }

  int countBelow(double score, boolean orEqual) {
    int count = 0;
    Node node = root;
    while (!node.isLeaf()) {
      int slot = node.firstAbove(1, score, orEqual) - 1;
      count += node.countBefore(slot);
      node = node.children[slot];
    }
    return count + node.firstAbove(0, score, orEqual);
  }

  /** A cursor by rank. */
  Cursor cursor() {
    return new RankCursor();
  }

  private final class RankCursor extends Cursor {
    private Node leaf = root;
    private int leafStart;
    private int leafEnd;

    RankCursor() {
      super(size);
    }

    @Override
    void load(int rank) {
      if (rank < leafStart || rank >= leafEnd) {
        descend(rank);
      }
      Entries.showKey(leaf.entries[rank - leafStart], element());
      score = leaf.scores[rank - leafStart];
    }

    @Override
    public void prefetch(int from, int count) {
      int end = from + Math.min(count, MAX_PREFETCHED);
      for (int rank = from; rank < end; rank = leafEnd) {
        descend(rank);
        byte[][] entries = leaf.entries;
        for (int slot = rank - leafStart; slot < Math.min(end, leafEnd) - leafStart; slot++) {
          touched += Entries.touch(entries[slot]);
        }
      }
    }

    private void descend(int rank) {
      int rest = rank;
      Node node = root;
      while (!node.isLeaf()) {
        int slot = 0;
        for (; rest >= node.counts[slot]; slot++) {
          rest -= node.counts[slot];
        }
        node = node.children[slot];
      }
      leaf = node;
      leafStart = rank - rest;
      leafEnd = leafStart + node.used;
    }
  }
}

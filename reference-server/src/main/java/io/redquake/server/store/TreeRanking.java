package io.redquake.server.store;

import io.redquake.server.base.Slice;

/** A large sorted set: a table from member to score, and a tree of the same entries in order. */
final class TreeRanking implements Ranking {
  private static final int LOOKAHEAD = 16;

  private final EntryTable table;
  private final ScoreTree tree = new ScoreTree();

  /** Keeps the compiler from dropping loads that only fill the cache. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  TreeRanking(int expectedSize) {
    table = new EntryTable(expectedSize, true);
  }

  EntryTable table() {
    return table;
  }

  @Override
  public int size() {
    return table.size();
  }

  @Override
  public long heapBytes() {
    return 16 + table.heapBytes() + tree.heapBytes();
  }

  @Override
  public int find(Slice member) {
    return table.find(member, member.hashCode());
  }

  @Override
  public double score(int index) {
    return table.score(index);
  }

  @Override
  public int rank(int index) {
    return tree.rank(table.score(index), table.entry(index));
  }

  @Override
  public void setScore(int index, double score) {
    byte[] entry = table.writableEntry(index);
    tree.move(table.score(index), score, entry);
    table.setScore(index, score);
  }

  @Override
  public void add(Slice member, double score) {
    byte[] entry = Entries.create(member, 0);
    table.reserveOne();
    tree.insert(score, entry);
    table.setScore(table.add(entry, member.hashCode()), score);
  }

  @Override
  public void remove(int index) {
    byte[] entry = table.entry(index);
    double score = table.score(index);
    table.remove(index, Entries.hash(entry));
    tree.remove(score, entry);
  }

  @Override
  public void removeRanks(int from, int count) {
    for (int rank = from + count - 1; rank >= from; rank--) {
      if (size() % LOOKAHEAD == 0) {
        prefetchRemovals(Math.max(0, rank + 1 - LOOKAHEAD));
      }
      Slice member = tree.cursor().moveTo(rank).element();
      remove(find(member));
    }
  }

  /** Pops and range removals go on with the neighbours, each a chain of misses in the table. */
  private void prefetchRemovals(int fromRank) {
    Cursor at = tree.cursor();
    at.prefetch(fromRank, LOOKAHEAD);
    int[] hashes = new int[2 * LOOKAHEAD];
    for (int i = 0; i < LOOKAHEAD; i++) {
      hashes[i] = at.moveTo(fromRank + i).element().hashCode();
      // The entries that will fill the gaps.
      hashes[LOOKAHEAD + i] = Entries.hash(table.entry(size() - 1 - i));
    }
    for (int hash : hashes) {
      touched += table.touchIndex(hash);
    }
    for (int i = 0; i < LOOKAHEAD; i++) {
      touched += table.touchPage(Math.max(0, table.likelyPosition(hashes[i])));
    }
  }

  @Override
  public int countBelow(double score, boolean orEqual) {
    return tree.countBelow(score, orEqual);
  }

  @Override
  public Cursor cursor() {
    return tree.cursor();
  }

  @Override
  public Cursor indexCursor() {
    return table.cursor();
  }

  @Override
  public Cursor snapshot() {
    return table.snapshot();
  }
}

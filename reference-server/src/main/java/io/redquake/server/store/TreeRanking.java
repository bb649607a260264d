package io.redquake.server.store;

import io.redquake.server.base.Slice;

/** A large sorted set: a table from member to score, and a tree of the same entries in order. */
final class TreeRanking implements Ranking {
  private final EntryTable table;
  private final ScoreTree tree = new ScoreTree();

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
    // In this order, since only inserting can run out of heap.
    tree.insert(score, entry);
    tree.remove(table.score(index), entry);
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
      Cursor member = tree.cursor().moveTo(rank);
      remove(find(member.element()));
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

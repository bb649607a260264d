package io.redquake.server.store;

import io.redquake.server.base.Slice;
import org.jspecify.annotations.Nullable;

/** A sorted set. An index comes from {@link #find} and is valid until the next change. */
public final class SortedSetValue extends Container {
  private Ranking ranking = new PackedRanking();

  @Override
  public ValueType type() {
    return ValueType.ZSET;
  }

  @Override
  public int size() {
    return ranking.size();
  }

  @Override
  public long heapBytes() {
    return OBJECT_BYTES + ranking.heapBytes();
  }

  /** The large encoding is a tree, but has the name that clients expect of it. */
  @Override
  public String encoding() {
    return isCompact() ? "listpack" : "skiplist";
  }

  @Override
  public boolean isCompact() {
    return ranking instanceof PackedRanking;
  }

  /** Converts at once if {@code members} are more than the compact encoding may hold. */
  public void expect(int members, EncodingLimits limits) {
    if (members > limits.zsetMaxListpackEntries.get() && isCompact()) {
      convert(members);
    }
  }

  /** The same for a set whose longest member is known too. */
  public void expect(int members, int longestMember, EncodingLimits limits) {
    if (longestMember > limits.zsetMaxListpackValue.get() && isCompact()) {
      convert(members);
    }
    expect(members, limits);
  }

  /** The member's index, or -1. */
  public int find(Slice member) {
    return ranking.find(member);
  }

  public double score(int index) {
    return ranking.score(index);
  }

  public int rank(int index) {
    return ranking.rank(index);
  }

  /** Returns whether the score differs from the one before. */
  public boolean setScore(int index, double score) {
    if (score == ranking.score(index)) {
      return false;
    }
    ranking.setScore(index, score);
    return true;
  }

  /** Adds a member that is known to be absent. */
  public void add(Slice member, double score, EncodingLimits limits) {
    if (ranking instanceof PackedRanking packed
        && (packed.size() >= limits.zsetMaxListpackEntries.get()
            || member.length() > limits.zsetMaxListpackValue.get()
            || !packed.hasRoomFor(member.length()))) {
      convert(size() + 1);
    }
    ranking.add(member, score);
  }

  /** Adds a member or changes its score, and returns whether it is new. */
  public boolean put(Slice member, double score, EncodingLimits limits) {
    int index = find(member);
    if (index < 0) {
      add(member, score, limits);
    } else {
      setScore(index, score);
    }
    return index < 0;
  }

  public boolean remove(Slice member) {
    int index = find(member);
    if (index >= 0) {
      ranking.remove(index);
    }
    return index >= 0;
  }

  public void removeRanks(int from, int count) {
    ranking.removeRanks(from, count);
  }

  /** The number of members whose score is below {@code score}, or equal to it if so asked. */
  public int countBelow(double score, boolean orEqual) {
    return ranking.countBelow(score, orEqual);
  }

  /** The same by bytes. As in Redis, it has a meaning only while the members are in that order. */
  public int countBelow(Slice member, boolean orEqual) {
    Cursor cursor = cursor();
    int low = 0;
    int high = size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (cursor.moveTo(middle).element().compareTo(member) < (orEqual ? 1 : 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @Override
  @Nullable Pack pack() {
    return ranking instanceof PackedRanking packed ? packed : null;
  }

  @Override
  @Nullable EntryTable entryTable() {
    return ranking instanceof TreeRanking tree ? tree.table() : null;
  }

  @Override
  public SortedSetValue copy() {
    SortedSetValue copy = new SortedSetValue();
    copy.ranking = ranking.addAllTo(isCompact() ? copy.ranking : new TreeRanking(size()));
    return copy;
  }

  @Override
  public Cursor cursor() {
    return ranking.cursor();
  }

  @Override
  public Cursor scanCursor() {
    return ranking.indexCursor();
  }

  @Override
  public Cursor snapshot() {
    return ranking.snapshot();
  }

  private void convert(int expectedSize) {
    ranking = ranking.addAllTo(new TreeRanking(Math.max(size(), expectedSize)));
  }
}

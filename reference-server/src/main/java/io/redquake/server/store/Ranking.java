package io.redquake.server.store;

import io.redquake.server.base.Slice;

/** What both encodings of a sorted set can do. An index is valid until the next change. */
sealed interface Ranking permits PackedRanking, TreeRanking {
  int size();

  long heapBytes();

  /** The member's index, or -1. */
  int find(Slice member);

  double score(int index);

  int rank(int index);

  void setScore(int index, double score);

  /** Adds a member that is absent. */
  void add(Slice member, double score);

  void remove(int index);

  void removeRanks(int from, int count);

  int countBelow(double score, boolean orEqual);

  /** A cursor by rank. */
  Cursor cursor();

  /** A cursor by index. */
  Cursor indexCursor();

  Cursor snapshot();

  default <T extends Ranking> T addAllTo(T target) {
    for (Cursor member = cursor(); member.next(); ) {
      target.add(member.element(), member.score);
    }
    return target;
  }
}

package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.Arrays;

/** A small sorted set: the members in order in a {@link Pack}, and their scores beside it. */
final class PackedRanking extends Pack implements Ranking {
  private double[] scores = new double[1];

  @Override
  public int size() {
    return count();
  }

  @Override
  public long heapBytes() {
    return super.heapBytes() + HeapSizes.array((long) scores.length * Double.BYTES);
  }

  @Override
  public int find(Slice member) {
    return find(member, tagOf(member), 1);
  }

  @Override
  public double score(int index) {
    return scores[index];
  }

  @Override
  public int rank(int index) {
    return index;
  }

  @Override
  public void setScore(int index, double score) {
    int before = placeFor(show(index, new Slice()), score);
    int target = before > index ? before - 1 : before;
    if (target < index) {
      System.arraycopy(scores, target, scores, target + 1, index - target);
    } else {
      System.arraycopy(scores, index + 1, scores, index, target - index);
    }
    scores[target] = withoutNegativeZero(score);
    move(index, target);
  }

  @Override
  public void add(Slice member, double score) {
    int size = size();
    if (size == scores.length) {
      scores = Arrays.copyOf(scores, size + size / 4 + 2);
    }
    int index = placeFor(member, score);
    insert(index, member, tagOf(member));
    System.arraycopy(scores, index, scores, index + 1, size - index);
    scores[index] = withoutNegativeZero(score);
  }

  @Override
  public void remove(int index) {
    removeRanks(index, 1);
  }

  @Override
  public void removeRanks(int from, int count) {
    System.arraycopy(scores, from + count, scores, from, size() - from - count);
    remove(from, count);
  }

  @Override
  public int countBelow(double score, boolean orEqual) {
    return Scores.firstAbove(scores, 0, size(), score, orEqual);
  }

  @Override
  public Cursor cursor() {
    return new Cursor(size()) {
      @Override
      void load(int index) {
        show(index, element());
        score = scores[index];
      }
    };
  }

  @Override
  public Cursor indexCursor() {
    return cursor();
  }

  @Override
  public Cursor snapshot() {
    return addAllTo(new PackedRanking()).cursor();
  }

  /** The number of members that sort before this one. */
  private int placeFor(Slice member, double score) {
    int high = countBelow(score, true);
    if (high == 0 || scores[high - 1] != score) {
      return high;
    }
    int low = countBelow(score, false);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (show(middle, new Slice()).compareTo(member) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Redis stores a small set's whole scores as integers, so -0 comes back as 0. */
  private static double withoutNegativeZero(double score) {
    return score == 0 ? 0 : score;
  }
}

package io.redquake.server.store;

/** Searches a short sorted run of scores. */
final class Scores {
  private static final int SCORES_PER_CACHE_LINE = 8;

  private Scores() {}

  /**
   * The first index in {@code [from, to)} whose score is not below {@code score}, or with {@code
   * passEqual} above it. It counts over one score of each cache line and then within one line: the
   * loads overlap, where those of a binary search would wait for each other.
   */
  static int firstAbove(double[] scores, int from, int to, double score, boolean passEqual) {
    if (!passEqual && score == Double.NEGATIVE_INFINITY) {
      return from;
    }
    double limit = passEqual ? score : Math.nextDown(score);
    int line = from;
    for (int at = from + SCORES_PER_CACHE_LINE - 1; at < to; at += SCORES_PER_CACHE_LINE) {
      line += scores[at] <= limit ? SCORES_PER_CACHE_LINE : 0;
    }
    int first = line;
    for (int at = line; at < Math.min(to, line + SCORES_PER_CACHE_LINE - 1); at++) {
      first += scores[at] <= limit ? 1 : 0;
    }
    return first;
  }
}

package io.redquake.server.base;

/** Redis's patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and backslash escapes. */
public final class Glob {
  private static final int MISMATCH = -1;

  /** In Redis, a pattern with more runs of stars than this matches nothing. */
  private static final int MAX_STARS = 1_000;

  private Glob() {}

  public static boolean matches(Slice pattern, Slice text) {
    return matches(pattern, text.bytes(), text.offset(), text.length());
  }

  /** Takes time in proportion to the product of the lengths at worst, and no stack. */
  public static boolean matches(Slice pattern, byte[] text, int offset, int length) {
    if (length == 0) {
      // As in Redis, where not even a star matches the empty text; callers treat "*" as no filter.
      return pattern.length() == 0;
    }
    int at = 0;
    int afterStar = MISMATCH;
    int starMatchedTo = 0;
    int stars = 0;
    for (int i = 0; i < length; ) {
      if (at < pattern.length() && pattern.at(at) == '*') {
        if (at != afterStar && at + 1 < pattern.length() && ++stars > MAX_STARS) {
          return false;
        }
        afterStar = ++at;
        starMatchedTo = i;
        continue;
      }
      at = at < pattern.length() ? matchOne(pattern, at, text[offset + i]) : MISMATCH;
      if (at != MISMATCH) {
        i++;
      } else if (afterStar == MISMATCH) {
        return false;
      } else {
        at = afterStar;
        i = ++starMatchedTo;
      }
    }
    while (at < pattern.length() && pattern.at(at) == '*') {
      at++;
    }
    return at == pattern.length();
  }

  /** Returns where the next element of the pattern starts, if the one at {@code at} matches. */
  private static int matchOne(Slice pattern, int at, byte actual) {
    byte element = pattern.at(at);
    if (element == '[') {
      return matchClass(pattern, at + 1, actual);
    }
    if (element == '\\' && at + 1 < pattern.length()) {
      return pattern.at(at + 1) == actual ? at + 2 : MISMATCH;
    }
    return element == '?' || element == actual ? at + 1 : MISMATCH;
  }

  private static int matchClass(Slice pattern, int start, byte actual) {
    int end = pattern.length();
    boolean negated = start < end && pattern.at(start) == '^';
    boolean found = false;
    int at = negated ? start + 1 : start;
    for (; at < end && pattern.at(at) != ']'; at++) {
      byte first = pattern.at(at);
      if (first == '\\' && at + 1 < end) {
        found |= pattern.at(++at) == actual;
      } else if (at + 2 < end && pattern.at(at + 1) == '-') {
        at += 2;
        byte last = pattern.at(at);
        found |= actual >= Math.min(first, last) && actual <= Math.max(first, last);
      } else {
        found |= first == actual;
      }
    }
    return found != negated ? Math.min(at + 1, end) : MISMATCH;
  }
}

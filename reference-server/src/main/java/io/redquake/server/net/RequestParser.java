package io.redquake.server.net;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.QuotedWords;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Arguments;
import java.util.List;

/**
 * Finds the requests in one connection's input. It remembers how far it has checked one that is not
 * whole yet, so that a request in many pieces costs no more than twice one in a single piece.
 */
final class RequestParser {
  private static final int INCOMPLETE = -1;
  private static final int INVALID = -2;
  private static final int MAX_LINE_BYTES = 64 * 1024;
  private static final int MAX_WORDS_BEFORE_LOGIN = 10;
  private static final int MAX_WORD_BYTES_BEFORE_LOGIN = 16 * 1024;

  private int checkedBytes;
  private int uncheckedWords;
  private long wantedBytes;
  private long number;
  private String error = "";
  private long maxWordBytes;
  private boolean loggedIn;

  void setLimits(long maxWordBytes, boolean loggedIn) {
    this.maxWordBytes = maxWordBytes;
    this.loggedIn = loggedIn;
  }

  /** The size that the unfinished request will reach with its large word, or 0 without one. */
  long wantedBytes() {
    return wantedBytes;
  }

  /** Forgets the unfinished request, as parsing will start again before it. */
  void reset() {
    checkedBytes = 0;
    uncheckedWords = 0;
    wantedBytes = 0;
  }

  /** Fills the batch with whole requests from {@code input[from, to)}. */
  void parse(byte[] input, int from, int to, RequestBatch batch) {
    batch.clear(input, from);
    int at = from;
    // AUTH changes the limits for what follows it.
    int maxRequests = loggedIn ? RequestBatch.CAPACITY : 1;
    while (at < to && batch.size() < maxRequests) {
      boolean inline = input[at] != '*';
      if (inline && batch.size() > 0) {
        return;
      }
      at = inline ? parseInline(input, at, to, batch) : parseArray(input, at, to, batch);
      if (at < 0) {
        // An error is found again once the requests before it have been answered.
        if (at == INVALID && batch.size() == 0) {
          batch.fail("ERR Protocol error: " + error);
        }
        return;
      }
      batch.endRequest(at);
      if (inline && batch.size() > 0) {
        return;
      }
    }
  }

  private int parseArray(byte[] input, int start, int to, RequestBatch batch) {
    if (uncheckedWords > 0) {
      int end = parseWords(input, start, start + checkedBytes, to, uncheckedWords, batch);
      batch.forgetWords();
      if (end < 0) {
        return end;
      }
      reset();
    }
    int at = parseNumber(input, start + 1, to, "too big mbulk count string");
    if (at < 0) {
      return at;
    }
    if (number == Long.MIN_VALUE || number > Integer.MAX_VALUE) {
      return invalid("invalid multibulk length");
    }
    if (number > MAX_WORDS_BEFORE_LOGIN && !loggedIn) {
      return invalid("unauthenticated multibulk length");
    }
    return parseWords(input, start, at, to, (int) Math.max(0, number), batch);
  }

  private int parseWords(byte[] input, int start, int from, int to, int words, RequestBatch batch) {
    int at = from;
    for (int left = words; left > 0; left--) {
      int content = parseNumber(input, at + 1, to, "too big bulk count string");
      if (content == INCOMPLETE) {
        return suspend(at - start, left, 0);
      }
      if (content == INVALID) {
        return INVALID;
      }
      if (input[at] != '$') {
        return invalid("expected '$', got '" + (char) (input[at] & 0xff) + "'");
      }
      if (number < 0 || number > maxWordBytes) {
        return invalid("invalid bulk length");
      }
      if (number > MAX_WORD_BYTES_BEFORE_LOGIN && !loggedIn) {
        return invalid("unauthenticated bulk length");
      }
      if (number > to - content - 2) {
        long wanted = number > Input.LARGE_BYTES ? content - start + number + 2 : 0;
        return suspend(at - start, left, wanted);
      }
      batch.addWord(content, (int) number);
      at = content + (int) number + 2;
    }
    return at;
  }

  private int suspend(int checked, int wordsLeft, long wanted) {
    checkedBytes = checked;
    uncheckedWords = wordsLeft;
    wantedBytes = wanted;
    return INCOMPLETE;
  }

  /** Reads the rest of a line into {@link #number}: {@code Long.MIN_VALUE} if it is none. */
  private int parseNumber(byte[] input, int from, int to, String tooLong) {
    if (from < to - 3) {
      int first = input[from] - '0';
      int second = input[from + 1] - '0';
      if (first > 0 && first <= 9) {
        if (second == '\r' - '0') {
          number = first;
          return from + 3;
        }
        if (second >= 0 && second <= 9 && input[from + 2] == '\r') {
          number = 10L * first + second;
          return from + 4;
        }
      }
    }
    return parseLongNumber(input, from, to, tooLong);
  }

  private int parseLongNumber(byte[] input, int from, int to, String tooLong) {
    int end = from - 1;
    while (end < to && input[end] != '\r') {
      end++;
    }
    if (end >= to - 1) {
      return end >= to && to - from >= MAX_LINE_BYTES ? invalid(tooLong) : INCOMPLETE;
    }
    number = Decimals.parse(input, from, Math.max(0, end - from), Long.MIN_VALUE);
    return end + 2;
  }

  private int parseInline(byte[] input, int start, int to, RequestBatch batch) {
    int end = start + checkedBytes;
    while (end < to && input[end] != '\n') {
      end++;
    }
    if (end == to) {
      return to - start > MAX_LINE_BYTES
          ? invalid("too big inline request")
          : suspend(to - start, 0, 0);
    }
    reset();
    List<String> words = QuotedWords.split(Slice.of(input, start, end - start).toString());
    if (words == null) {
      return invalid("unbalanced quotes in request");
    }
    if (!words.isEmpty()) {
      batch.addInline(Arguments.of(words.toArray()));
    }
    return end + 1;
  }

  private int invalid(String reason) {
    error = reason;
    return INVALID;
  }
}

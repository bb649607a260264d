package io.redquake.server.command;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Entry;
import java.util.ArrayList;
import java.util.List;

/** LCS, by the textbook's table. */
final class CommonSubsequence {
  /** Bytes that follow each other in both strings. */
  private record Run(int firstStart, int secondStart, int length) {}

  private final Slice first;
  private final Slice second;
  private final int[] lengths;

  private CommonSubsequence(Slice first, Slice second, long maxBytes) {
    long cells = (first.length() + 1L) * (second.length() + 1L);
    if (cells > maxBytes / Integer.BYTES) {
      throw new CommandException(
          "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
    }
    this.first = first;
    this.second = second;
    lengths = new int[(int) cells];
    for (int i = 1; i <= first.length(); i++) {
      for (int j = 1; j <= second.length(); j++) {
        lengths[i * (second.length() + 1) + j] =
            endAlike(i, j)
                ? length(i - 1, j - 1) + 1
                : Math.max(length(i - 1, j), length(i, j - 1));
      }
    }
  }

  static void reply(Call call, long maxBytes) {
    Slice first = string(call, 1);
    Slice second = string(call, 2);
    boolean indexes = false;
    boolean lengthOnly = false;
    boolean withLengths = false;
    long minLength = 0;
    for (int i = 3; i < call.count(); i++) {
      if (call.is(i, "idx")) {
        indexes = true;
      } else if (call.is(i, "len")) {
        lengthOnly = true;
      } else if (call.is(i, "withmatchlen")) {
        withLengths = true;
      } else if (call.is(i, "minmatchlen") && i + 1 < call.count()) {
        minLength = call.longAt(++i);
      } else {
        throw CommandException.syntax();
      }
    }
    if (indexes && lengthOnly) {
      throw new CommandException(
          "ERR If you want both the length and indexes, please just use IDX.");
    }
    CommonSubsequence table = new CommonSubsequence(first, second, maxBytes);
    if (indexes) {
      table.replyWithRuns(call.reply(), minLength, withLengths);
    } else if (lengthOnly) {
      call.reply().integer(table.length(first.length(), second.length()));
    } else {
      call.reply().bulk(table.text());
    }
  }

  private static Slice string(Call call, int index) {
    Entry entry = call.db().read(call.arg(index));
    if (entry != null && entry.value() != null) {
      throw new CommandException("ERR The specified keys must contain string values");
    }
    return entry == null ? new Slice() : entry.string();
  }

  /** For the first {@code i} and {@code j} bytes. */
  private int length(int i, int j) {
    return lengths[i * (second.length() + 1) + j];
  }

  private boolean endAlike(int i, int j) {
    return first.at(i - 1) == second.at(j - 1);
  }

  /** From the last to the first. */
  private List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    int i = first.length();
    int j = second.length();
    while (i > 0 && j > 0) {
      int end = i;
      while (i > 0 && j > 0 && endAlike(i, j)) {
        i--;
        j--;
      }
      if (i < end) {
        runs.add(new Run(i, j, end - i));
      } else if (length(i - 1, j) > length(i, j - 1)) {
        i--;
      } else {
        j--;
      }
    }
    return runs;
  }

  private byte[] text() {
    RespWriter text = new RespWriter();
    for (Run run : runs().reversed()) {
      text.raw(first.bytes(), first.offset() + run.firstStart, run.length);
    }
    return text.toByteArray();
  }

  private void replyWithRuns(Reply reply, long minLength, boolean withLengths) {
    List<Run> runs = runs().stream().filter(run -> run.length >= minLength).toList();
    reply.map(2);
    reply.bulk("matches");
    reply.array(runs.size());
    for (Run run : runs) {
      reply.array(withLengths ? 3 : 2);
      for (long start : new long[] {run.firstStart, run.secondStart}) {
        reply.array(2);
        reply.integer(start);
        reply.integer(start + run.length - 1);
      }
      if (withLengths) {
        reply.integer(run.length);
      }
    }
    reply.bulk("len");
    reply.integer(length(first.length(), second.length()));
  }
}

package io.redquake.server.command;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Glob;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import org.jspecify.annotations.Nullable;

/** The options of SCAN, HSCAN, SSCAN and ZSCAN. */
public record ScanRequest(int count, @Nullable Slice pattern, @Nullable Slice type) {
  private static final int DEFAULT_COUNT = 10;

  /** Reads an unsigned cursor, as C's strtoul does. */
  public static long cursor(Call call, int index) {
    String text = call.text(index);
    try {
      if (text.startsWith("-") && !text.startsWith("-+")) {
        return -Long.parseUnsignedLong(text.substring(1));
      }
      return text.isEmpty() ? 0 : Long.parseUnsignedLong(text);
    } catch (NumberFormatException e) {
      throw new CommandException("ERR invalid cursor");
    }
  }

  /** Reads the options from {@code first} on. Only SCAN takes TYPE. */
  public static ScanRequest parse(Call call, int first, boolean takesType) {
    long count = DEFAULT_COUNT;
    Slice pattern = null;
    Slice type = null;
    for (int i = first; i < call.count(); i += 2) {
      if (i + 1 == call.count()) {
        throw CommandException.syntax();
      } else if (call.is(i, "count")) {
        count = call.longAt(i + 1);
      } else if (call.is(i, "match")) {
        pattern = call.is(i + 1, "*") ? null : call.arg(i + 1);
      } else if (call.is(i, "type") && takesType) {
        type = call.arg(i + 1);
      } else {
        throw CommandException.syntax();
      }
      if (count < 1) {
        throw CommandException.syntax();
      }
    }
    return new ScanRequest((int) Math.min(count, Integer.MAX_VALUE), pattern, type);
  }

  public boolean matches(byte[] bytes, int offset, int length) {
    return pattern == null || Glob.matches(pattern, bytes, offset, length);
  }
}

package io.redquake.server.command;

import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import org.jspecify.annotations.Nullable;

/** The four ways to say when a key expires. */
enum ExpiryUnit {
  EX("ex", 1_000, true),
  PX("px", 1, true),
  EXAT("exat", 1_000, false),
  PXAT("pxat", 1, false);

  private static final ExpiryUnit[] ALL = values();

  private final String option;
  private final int millis;
  private final boolean relative;

  ExpiryUnit(String option, int millis, boolean relative) {
    this.option = option;
    this.millis = millis;
    this.relative = relative;
  }

  /** The unit that the argument names, if a time follows it. */
  static @Nullable ExpiryUnit named(Call call, int index) {
    for (ExpiryUnit unit : ALL) {
      if (call.is(index, unit.option) && index + 1 < call.count()) {
        return unit;
      }
    }
    return null;
  }

  /** The argument as Unix time in milliseconds. */
  long expiry(Call call, int index, long nowMillis) {
    try {
      return Math.addExact(
          Math.multiplyExact(call.longAt(index), millis), relative ? nowMillis : 0);
    } catch (ArithmeticException e) {
      throw invalid(call);
    }
  }

  long positiveExpiry(Call call, int index, long nowMillis) {
    if (call.longAt(index) <= 0) {
      throw invalid(call);
    }
    return expiry(call, index, nowMillis);
  }

  /** The inverse of {@link #expiry}, rounded to the nearest. */
  long express(long expiryMillis, long nowMillis) {
    long time = Math.max(0, relative ? expiryMillis - nowMillis : expiryMillis);
    return Long.divideUnsigned(time + millis / 2, millis);
  }

  private static CommandException invalid(Call call) {
    return new CommandException(
        "ERR invalid expire time in '" + call.command().name() + "' command");
  }
}

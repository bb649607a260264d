package io.redquake.server.command.collection;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import java.util.OptionalLong;

/** An integer of {@code width} bits in a string, highest bit first. */
record BitField(boolean signed, int width, long offset) {
  /** What a result does that the field cannot hold. */
  enum Overflow {
    WRAP,
    SAT,
    FAIL
  }

  /** Reads a type such as {@code i16} or {@code u8}, and returns its width. */
  static int widthOf(Slice type) {
    byte kind = type.length() == 0 ? 0 : type.at(0);
    long width =
        kind == 0 ? 0 : Decimals.parse(type.bytes(), type.offset() + 1, type.length() - 1, 0);
    if (width < 1 || width > (kind == 'i' ? Long.SIZE : kind == 'u' ? Long.SIZE - 1 : 0)) {
      throw new CommandException(
          "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but"
              + " i64 is.");
    }
    return (int) width;
  }

  long read(Slice string) {
    long bits = 0;
    for (int i = 0; i < width; i++) {
      bits = bits << 1 | Bits.get(string, offset + i);
    }
    return wrap(bits);
  }

  void write(Slice string, long value) {
    for (int i = 0; i < width; i++) {
      Bits.set(string, offset + i, value >>> (width - 1 - i) & 1);
    }
  }

  /** What the field holds after {@code base + change}; empty if that fails. */
  OptionalLong add(long base, long change, Overflow overflow) {
    long sum = base + change;
    boolean outgrewLong = ((base ^ sum) & (change ^ sum)) < 0;
    if (overflow == Overflow.WRAP || (!outgrewLong && wrap(sum) == sum)) {
      return OptionalLong.of(wrap(sum));
    }
    if (overflow == Overflow.FAIL) {
      return OptionalLong.empty();
    }
    long max = (1L << (signed ? width - 1 : width)) - 1;
    // Redis takes a negative value for a large one if the field is unsigned, or if its distance
    // from the maximum overflows.
    boolean takenForLarge = base < 0 && (!signed || max - base < 0);
    boolean tooHigh = outgrewLong ? change > 0 : sum > max || takenForLarge;
    return OptionalLong.of(tooHigh ? max : signed ? ~max : 0);
  }

  private long wrap(long value) {
    int spare = Long.SIZE - width;
    return signed ? (value << spare) >> spare : (value << spare) >>> spare;
  }
}

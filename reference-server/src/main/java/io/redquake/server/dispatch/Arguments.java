package io.redquake.server.dispatch;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.number.Doubles;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The words of one command, as ranges of one buffer. Index 0 is the command's name. They are good
 * until the handler returns: keep a {@link #copy()}.
 */
public class Arguments {
  private static final int POOLED_SLICES = 32;
  private static final byte[] NO_BYTES = {};
  private static final int[] NO_BOUNDS = {};
  private static final Slice[] NO_SLICES = {};

  private byte[] buffer = NO_BYTES;
  private int[] bounds = NO_BOUNDS;
  private int first;
  private int count;
  private Slice[] slices = NO_SLICES;

  /** Each word is a byte array, a slice, or anything else as its text. */
  public static Arguments of(Object... words) {
    ArgumentsBuilder builder = new ArgumentsBuilder();
    for (Object word : words) {
      builder.add(toSlice(word));
    }
    return builder.build();
  }

  static Slice toSlice(Object word) {
    return switch (word) {
      case Slice slice -> slice;
      case byte[] bytes -> Slice.of(bytes);
      default -> Slice.of(word.toString());
    };
  }

  /** From {@code first} on, {@code bounds} has an offset and a length for each word. */
  @SuppressWarnings("ReferenceEquality")
  public final void wrap(byte[] buffer, int[] bounds, int first, int count) {
    if (this.buffer != buffer) {
      this.buffer = buffer;
    }
    if (this.bounds != bounds) {
      this.bounds = bounds;
    }
    this.first = first;
    this.count = count;
  }

  public final void wrap(Arguments other) {
    wrap(other.buffer, other.bounds, other.first, other.count);
  }

  /** Lets go of the buffer, which may be large. */
  public final void release() {
    wrap(NO_BYTES, NO_BOUNDS, 0, 0);
    slices = NO_SLICES;
  }

  /** The number of words, with the name. */
  public final int count() {
    return count;
  }

  public final byte[] buffer() {
    return buffer;
  }

  public final int offset(int index) {
    return bounds[first + 2 * index];
  }

  public final int length(int index) {
    return bounds[first + 2 * index + 1];
  }

  /** Slices of different indexes are different objects. */
  public final Slice arg(int index) {
    Slice slice = index < slices.length ? slices[index] : newSlice(index);
    return slice.wrap(buffer, offset(index), length(index));
  }

  private Slice newSlice(int index) {
    if (index >= POOLED_SLICES) {
      return new Slice();
    }
    int pooled = slices.length;
    slices = Arrays.copyOf(slices, index + 1);
    for (int i = pooled; i <= index; i++) {
      slices[i] = new Slice();
    }
    return slices[index];
  }

  /** Whether the word is {@code lowerCaseWord}, in any case. */
  public final boolean is(int index, String lowerCaseWord) {
    return length(index) == lowerCaseWord.length() && arg(index).is(lowerCaseWord);
  }

  public final byte[] bytes(int index) {
    return Arrays.copyOfRange(buffer, offset(index), offset(index) + length(index));
  }

  /** One character a byte. */
  public final String text(int index) {
    return arg(index).toString();
  }

  public final boolean isInteger(int index) {
    return Decimals.isInteger(buffer, offset(index), length(index));
  }

  public final long longAt(int index) {
    return longAt(index, null);
  }

  /** {@code error} is the whole reply, or null for Redis's usual one. */
  public final long longAt(int index, @Nullable String error) {
    long value = Decimals.parse(buffer, offset(index), length(index), Long.MIN_VALUE);
    if (value == Long.MIN_VALUE && !isInteger(index)) {
      throw error == null ? CommandException.notAnInteger() : new CommandException(error);
    }
    return value;
  }

  public final long longBetween(int index, long min, long max) {
    return longBetween(index, min, max, null);
  }

  public final long longBetween(int index, long min, long max, @Nullable String error) {
    long value = longAt(index, error);
    if (value < min || value > max) {
      throw new CommandException(
          error != null
              ? error
              : "ERR value is out of range, value must between " + min + " and " + max);
    }
    return value;
  }

  /** Zero or more. */
  public final long positiveAt(int index) {
    return longBetween(index, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive");
  }

  public final int intAt(int index) {
    return (int) longBetween(index, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  public final double doubleAt(int index) {
    return doubleAt(index, null);
  }

  public final double doubleAt(int index, @Nullable String error) {
    double value = Doubles.parse(buffer, offset(index), length(index));
    if (Double.isNaN(value)) {
      throw error == null ? CommandException.notAFloat() : new CommandException(error);
    }
    return value;
  }

  public final Arguments copy() {
    return new ArgumentsBuilder().addAll(this).build();
  }

  /** Writes the command as a client would send it. */
  public final void writeTo(RespWriter target) {
    target.array(count);
    for (int i = 0; i < count; i++) {
      target.bulk(buffer, offset(i), length(i));
    }
  }

  /** A timeout that can be added to the time of day. */
  public final long timeoutMillisAt(int index) {
    long millis = longAt(index, "ERR timeout is not an integer or out of range");
    if (millis < 0) {
      throw new CommandException("ERR timeout is negative");
    }
    if (millis > Long.MAX_VALUE - System.currentTimeMillis()) {
      throw new CommandException("ERR timeout is out of range");
    }
    return millis;
  }

  /** Whether the words end at {@code index}, or with SYNC or ASYNC there. Both free at once. */
  public final boolean endsWithFlushMode(int index) {
    return count == index || (count == index + 1 && (is(index, "sync") || is(index, "async")));
  }
}

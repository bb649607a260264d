package io.redquake.workloads.custom;

import io.redquake.protocol.resp.Decimals;
import io.redquake.workloads.kit.Digits;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Rng;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * A value that is drawn once for an operation. A draw is one number, from which its bytes follow.
 */
sealed interface Variable {
  /** Starts the variable anew for a run. The result makes one thread's source of draws. */
  Function<Rng, LongSupplier> start();

  int length(long draw);

  /** For estimates of memory. */
  long meanLength();

  void write(long draw, byte[] target, int offset);

  /** How many values there are to go through, or 0 if that makes no sense. */
  default long count() {
    return 0;
  }

  /** The draw that stands for one of {@link #count} values. */
  default long nth(long index) {
    return index;
  }

  /** A variable whose draw is a number, written in decimal. */
  sealed interface Numeric extends Variable {
    @Override
    default int length(long draw) {
      return Decimals.length(draw);
    }

    @Override
    default long meanLength() {
      return Long.BYTES;
    }

    @Override
    default void write(long draw, byte[] target, int offset) {
      Decimals.write(draw, target, offset);
    }
  }

  /** {@code writeRatio} is the share of draws that move the latest value on. */
  record Chosen(long first, KeyChoice choice, double writeRatio) implements Numeric {
    @Override
    public Function<Rng, LongSupplier> start() {
      Function<Rng, KeyChoice.Picker> pickers = choice.start();
      int count = choice.count();
      return rng -> {
        KeyChoice.Picker picker = pickers.apply(rng);
        return switch (choice.distribution()) {
          case UNIFORM -> () -> first + rng.below(count);
          case LATEST -> () -> first + picker.next(rng.chance(writeRatio));
          default -> () -> first + picker.next(false);
        };
      };
    }

    @Override
    public long count() {
      return choice.count();
    }

    @Override
    public long nth(long index) {
      return first + index;
    }
  }

  /** A number that no other operation of the run has. */
  record Unique(long first) implements Numeric {
    @Override
    public Function<Rng, LongSupplier> start() {
      AtomicLong next = new AtomicLong(first);
      return _ -> next::getAndIncrement;
    }
  }

  /** A number that the workload itself fills in, such as the connection's. */
  record Given() implements Numeric {
    @Override
    public Function<Rng, LongSupplier> start() {
      return _ -> () -> 0;
    }
  }

  record OneOf(List<byte[]> options) implements Variable {
    @Override
    public Function<Rng, LongSupplier> start() {
      return rng -> () -> rng.below(options.size());
    }

    @Override
    public int length(long draw) {
      return options.get((int) draw).length;
    }

    @Override
    public long meanLength() {
      return options.stream().mapToLong(option -> option.length).sum() / options.size();
    }

    @Override
    public void write(long draw, byte[] target, int offset) {
      System.arraycopy(options.get((int) draw), 0, target, offset, length(draw));
    }

    @Override
    public long count() {
      return options.size();
    }
  }

  /** Random bytes, or random letters. The draw is the seed of both length and content. */
  record Noise(Range size, boolean letters) implements Variable {
    private static final long FOUR_BITS_EACH = 0x0F0F_0F0F_0F0F_0F0FL;
    private static final long LETTER_A_EACH = 0x6161_6161_6161_6161L;

    @Override
    public Function<Rng, LongSupplier> start() {
      return rng -> rng::nextLong;
    }

    @Override
    public int length(long draw) {
      return (int) (size.min() + Math.unsignedMultiplyHigh(draw, size.max() - size.min() + 1));
    }

    @Override
    public long meanLength() {
      return size.mean();
    }

    @Override
    public void write(long draw, byte[] target, int offset) {
      int length = length(draw);
      int at = 0;
      for (; at <= length - Long.BYTES; at += Long.BYTES) {
        Digits.WORD.set(target, offset + at, word(draw + at));
      }
      for (; at < length; at++) {
        target[offset + at] = (byte) word(draw + at);
      }
    }

    private long word(long seed) {
      long word = Rng.scramble(seed);
      return letters ? (word & FOUR_BITS_EACH) + LETTER_A_EACH : word;
    }
  }
}

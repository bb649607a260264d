package io.redquake.workloads.kit;

import io.redquake.workloads.settings.Type;
import java.util.regex.Pattern;

/** Whole numbers from {@code min} to {@code max}, both included: {@code 32} or {@code 32..4KB}. */
public record Range(long min, long max) {
  private static final Pattern SEPARATOR = Pattern.compile("\\.\\.|(?<![eE])-|\u2013| to ");

  public static Range exactly(long value) {
    return new Range(value, value);
  }

  /** The type of a single value of {@code bound}, or of two with {@code ..} between them. */
  public static Type<Range> of(Type<Long> bound) {
    return Type.of(
        bound.description() + ", or two of them as LOW..HIGH",
        text -> {
          String[] ends = SEPARATOR.split(text, 2);
          long min = bound.parser().apply(ends[0]);
          long max = bound.parser().apply(ends[ends.length - 1]);
          if (min > max) {
            throw new Type.Explained("the range '" + text + "' ends below its start");
          }
          return new Range(min, max);
        },
        range ->
            bound.printer().apply(range.min)
                + (range.min == range.max ? "" : ".." + bound.printer().apply(range.max)));
  }

  /** Whether the text gives two ends, and not one value. */
  public static boolean hasTwoEnds(String text) {
    return SEPARATOR.matcher(text).find();
  }

  /** Uniformly, from a range that lies within that of an {@code int}. */
  public int pick(Rng rng) {
    return (int) min + (min == max ? 0 : rng.below((int) (max - min + 1)));
  }

  public long mean() {
    return (min + max) / 2;
  }

  public boolean contains(long value) {
    return value >= min && value <= max;
  }
}

package io.redquake.workloads.kit;

import org.apache.commons.rng.UniformRandomProvider;

/** SplitMix64 as a final class, so that the hot path inlines it. For one thread. */
public final class Rng implements UniformRandomProvider {
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private long state;

  /** One of a seed's independent streams. */
  public Rng(long seed, int stream) {
    state = scramble(scramble(seed) + stream);
  }

  @Override
  public long nextLong() {
    state += GOLDEN;
    return scramble(state);
  }

  /** From 0 to {@code bound}, exclusive, without a division. The bias is below 2^-32. */
  public int below(int bound) {
    return (int) Math.unsignedMultiplyHigh(nextLong(), bound);
  }

  public boolean chance(double share) {
    return nextDouble() < share;
  }

  /** A one-to-one function that spreads every bit over all the others. */
  public static long scramble(long value) {
    long z = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }
}

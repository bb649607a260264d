package io.redquake.server.base;

/**
 * How the Java heap is shared out. The rest is for the young generation, for values on their way in
 * or out, and for what the accounting misses.
 */
public final class HeapBudget {
  private static final long USABLE_BYTES =
      Math.max(0, Runtime.getRuntime().maxMemory() - (16 << 20));

  /** Keys and values. */
  public static final long DATA_BYTES = USABLE_BYTES / 2;

  /** What the data may reach in the middle of a transaction or script. */
  public static final long CEILING_BYTES = USABLE_BYTES / 8 * 5;

  /** The input and output buffers of all clients. */
  public static final long BUFFER_BYTES = USABLE_BYTES / 4;

  private HeapBudget() {}
}

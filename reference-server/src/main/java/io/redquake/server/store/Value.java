package io.redquake.server.store;

/**
 * A collection that a key holds. It stays the same object when its encoding changes. After changing
 * one, call {@link Database#changed}.
 */
public abstract class Value {
  static final byte[] DETACHED = {};

  /** The key, expiry and access time, in the layout of {@link Records}. */
  byte[] record = DETACHED;

  long accountedBytes;

  public abstract ValueType type();

  /** As OBJECT ENCODING replies. */
  public abstract String encoding();

  /** The number of elements. A key never holds an empty collection. */
  public abstract int size();

  /** The heap that this holds, in constant time. */
  public abstract long heapBytes();

  /** A copy that shares nothing mutable and belongs to no key. */
  public abstract Value copy();
}

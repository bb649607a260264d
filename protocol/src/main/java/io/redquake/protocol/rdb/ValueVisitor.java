package io.redquake.protocol.rdb;

import java.io.IOException;

/** Receives one value, element by element, whatever its encoding in the dump. */
public interface ValueVisitor {
  /** A whole string, or one element of a list or a set. */
  void element(RdbString element) throws IOException;

  void field(RdbString name, RdbString value) throws IOException;

  void scored(RdbString member, double score) throws IOException;

  /** The value is complete; its record ends before {@code offset}. */
  default void end(long offset) throws IOException {}

  /**
   * Whether the visitor reads bytes. If it needs lengths only, long strings are stepped over, and
   * their slices have a length and no content.
   */
  default boolean readsContent() {
    return true;
  }
}

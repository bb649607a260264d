package io.redquake.protocol.rdb;

import java.io.IOException;

/** Receives the records of a dump file, in the file's order. */
public interface RdbVisitor {
  /** A note about the file, such as {@code redis-ver}. */
  default void auxiliary(RdbString name, RdbString value) throws IOException {}

  /** The source of a function library. */
  default void functionLibrary(RdbString code, long offset) throws IOException {}

  /** Returns what receives the key's value. The key's name lasts until that has ended. */
  ValueVisitor key(RdbKey key) throws IOException;
}

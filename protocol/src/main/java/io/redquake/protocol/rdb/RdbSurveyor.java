package io.redquake.protocol.rdb;

import java.io.IOException;

/** A visitor that wants each value's size and not its content, which lets it read any value. */
public interface RdbSurveyor extends RdbVisitor {
  /** Both arguments last until this returns. */
  void key(RdbKey key, ValueSize size) throws IOException;

  @Override
  default ValueVisitor key(RdbKey key) {
    throw new UnsupportedOperationException("A surveyor is given sizes");
  }
}

package io.redquake.protocol.rdb;

import java.io.IOException;

/** A dump that cannot be read, and the place where that became clear. */
public final class RdbException extends IOException {
  private static final long serialVersionUID = 1;

  private final long offset;

  public RdbException(String problem, long offset) {
    super(problem + " at offset " + offset);
    this.offset = offset;
  }

  public long offset() {
    return offset;
  }
}

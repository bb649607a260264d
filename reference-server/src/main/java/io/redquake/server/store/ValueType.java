package io.redquake.server.store;

import java.util.Locale;

public enum ValueType {
  STRING,
  LIST,
  SET,
  ZSET,
  HASH;

  /** As TYPE replies. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

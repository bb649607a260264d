package io.redquake.protocol.resp;

/** The kinds of value in RESP2 and RESP3. Both protocols' nulls are {@link #NULL}. */
public enum ReplyType {
  STATUS,
  ERROR,
  INTEGER,
  BULK,
  NULL,
  DOUBLE,
  BOOLEAN,
  BIG_NUMBER,
  VERBATIM,
  ARRAY,
  SET,
  MAP,
  PUSH;

  public boolean isAggregate() {
    return this == ARRAY || this == SET || this == MAP || this == PUSH;
  }
}

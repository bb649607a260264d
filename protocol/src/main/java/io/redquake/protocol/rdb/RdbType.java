package io.redquake.protocol.rdb;

import org.jspecify.annotations.Nullable;

/** The ways in which a dump stores a value. */
public enum RdbType {
  STRING(0, Kind.STRING),
  LIST(1, Kind.LIST),
  SET(2, Kind.SET),
  SORTED_SET_TEXT_SCORES(3, Kind.SORTED_SET),
  HASH(4, Kind.HASH),
  SORTED_SET(5, Kind.SORTED_SET),
  EARLY_MODULE(6, Kind.MODULE),
  MODULE(7, Kind.MODULE),
  HASH_ZIPMAP(9, Kind.HASH),
  LIST_ZIPLIST(10, Kind.LIST),
  SET_INTSET(11, Kind.SET),
  SORTED_SET_ZIPLIST(12, Kind.SORTED_SET),
  HASH_ZIPLIST(13, Kind.HASH),
  LIST_OF_ZIPLISTS(14, Kind.LIST),
  STREAM_1(15, Kind.STREAM),
  HASH_LISTPACK(16, Kind.HASH),
  SORTED_SET_LISTPACK(17, Kind.SORTED_SET),
  LIST_OF_LISTPACKS(18, Kind.LIST),
  STREAM_2(19, Kind.STREAM),
  SET_LISTPACK(20, Kind.SET),
  STREAM_3(21, Kind.STREAM),
  EARLY_EXPIRING_HASH(22, Kind.HASH),
  EARLY_EXPIRING_HASH_LISTPACK(23, Kind.HASH),
  EXPIRING_HASH(24, Kind.HASH),
  EXPIRING_HASH_LISTPACK(25, Kind.HASH),
  STREAM_4(26, Kind.STREAM),
  STREAM_5(27, Kind.STREAM),
  ARRAY(28, Kind.ARRAY),
  VALKEY_EXPIRING_HASH(22, Kind.HASH);

  /** The data type that a user sees. */
  public enum Kind {
    STRING,
    LIST,
    SET,
    SORTED_SET,
    HASH,
    STREAM,
    ARRAY,
    MODULE
  }

  private static final @Nullable RdbType[] BY_CODE = new RdbType[256];

  static {
    for (RdbType type : values()) {
      if (type != VALKEY_EXPIRING_HASH) {
        BY_CODE[type.code] = type;
      }
    }
  }

  private final int code;
  private final Kind kind;

  RdbType(int code, Kind kind) {
    this.code = code;
    this.kind = kind;
  }

  static RdbType of(int code, long offset) throws RdbException {
    RdbType type = BY_CODE[code];
    if (type == null) {
      throw new RdbException("Unknown value type " + code, offset);
    }
    return type;
  }

  /** From code 22 on, Valkey 9 and Redis go separate ways. */
  static RdbType ofValkey(int code, long offset) throws RdbException {
    if (code > VALKEY_EXPIRING_HASH.code) {
      throw new RdbException("Unknown value type " + code, offset);
    }
    return code == VALKEY_EXPIRING_HASH.code ? VALKEY_EXPIRING_HASH : of(code, offset);
  }

  int code() {
    return code;
  }

  public Kind kind() {
    return kind;
  }
}

package io.redquake.protocol.rdb;

/** The marks of the RDB format, other than those of {@link RdbType}. */
final class Format {
  /** What Redis 7.2 writes, and the newest that is loaded. */
  static final int VERSION = 11;

  static final int FIRST_VERSION_WITH_CHECKSUM = 5;
  static final String MAGIC = "REDIS";

  /** The newest that a survey reads: Redis 8.10's, and Valkey 9.2's. */
  static final int NEWEST_REDIS_VERSION = 15;

  static final int NEWEST_VALKEY_VERSION = 81;
  static final String VALKEY_MAGIC = "VALKEY";

  /** What a module attaches to the next key in Redis; a slot's migration in Valkey. */
  static final int KEY_DATA_OR_SLOT_IMPORT = 243;

  static final int SLOT_SIZES = 244;
  static final int FUNCTION = 245;
  static final int EARLY_FUNCTION = 246;
  static final int MODULE_DATA = 247;
  static final int IDLE = 248;
  static final int FREQUENCY = 249;
  static final int AUXILIARY = 250;
  static final int RESIZE = 251;
  static final int EXPIRY_MILLIS = 252;
  static final int EXPIRY_SECONDS = 253;
  static final int SELECT = 254;
  static final int END = 255;

  // The first byte of a length or a string.
  static final int LENGTH_14_BITS = 0x40;
  static final int LENGTH_32_BITS = 0x80;
  static final int LENGTH_64_BITS = 0x81;
  static final int STRING_INT_8 = 0xc0;
  static final int STRING_INT_16 = 0xc1;
  static final int STRING_INT_32 = 0xc2;
  static final int STRING_LZF = 0xc3;

  private Format() {}
}

package io.redquake.server.store;

/** The letters of {@code notify-keyspace-events}, in the order in which Redis prints them. */
public enum EventClass {
  GENERIC('g'),
  STRING('$'),
  LIST('l'),
  SET('s'),
  HASH('h'),
  ZSET('z'),
  EXPIRED('x'),
  EVICTED('e'),
  STREAM('t'),
  MODULE('d'),
  NEW_KEY('n'),
  KEYSPACE_CHANNEL('K'),
  KEYEVENT_CHANNEL('E'),
  KEY_MISS('m');

  private final char letter;

  EventClass(char letter) {
    this.letter = letter;
  }

  public char letter() {
    return letter;
  }

  @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
  public int bit() {
    return 1 << ordinal();
  }
}

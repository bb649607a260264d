package io.redquake.protocol.rdb;

/**
 * What a dump says of a key before its value. A number that it leaves out is {@link #ABSENT}.
 *
 * @param offset where the key's record starts in the file
 */
public record RdbKey(
    long database,
    RdbString name,
    RdbType type,
    long expiresAtMillis,
    long idleSeconds,
    int frequency,
    long offset) {
  public static final int ABSENT = -1;
}

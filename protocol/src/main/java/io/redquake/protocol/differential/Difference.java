package io.redquake.protocol.differential;

/** A command that two servers answered differently. */
public record Difference(Kind kind, Request request, Reply expected, Reply actual) {
  public enum Kind {
    /** Both refused the command, in different words. */
    ERROR_TEXT,
    /** One of the two does not know the command, or denies it to this user. */
    UNSUPPORTED,
    WRONG
  }

  @Override
  public String toString() {
    return "%s: %s%n  expected %s%n  actual   %s".formatted(kind, request, expected, actual);
  }
}

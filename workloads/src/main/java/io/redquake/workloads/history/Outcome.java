package io.redquake.workloads.history;

/** What is known of an operation's effect. */
public enum Outcome {
  /** It took effect once, between its start and its end. */
  OK,
  /** It had no effect. */
  FAILED,
  /** It may take effect at any time after its start, or never. */
  UNKNOWN;

  /** As a history stores it. */
  byte code() {
    return switch (this) {
      case OK -> 0;
      case FAILED -> 1;
      case UNKNOWN -> 2;
    };
  }

  static Outcome of(int code) {
    return code == 0 ? OK : code == 1 ? FAILED : UNKNOWN;
  }
}

package io.redquake.workloads.history;

/** What is known of an operation's effect. */
public enum Outcome {
  /** It took effect once, between its start and its end. */
  OK,
  /** It had no effect. */
  FAILED,
  /** It may take effect at any time after its start, or never. */
  UNKNOWN
}

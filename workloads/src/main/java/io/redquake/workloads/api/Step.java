package io.redquake.workloads.api;

/** What becomes of an operation after a reply. */
public enum Step {
  /** More replies are outstanding. */
  AWAIT,
  /** The actor has written further commands for it, behind all else on the connection. */
  WROTE_MORE,
  OK,
  /** It failed as the workload meant it to, which does not count towards {@code errors}. */
  FAILED_AS_EXPECTED,
  /** It failed and is known not to have happened. */
  FAILED,
  /** It failed, and may have left effects. */
  UNKNOWN
}

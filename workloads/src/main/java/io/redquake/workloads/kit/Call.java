package io.redquake.workloads.kit;

public abstract class Call {
  /** The error of an operation whose reply cannot be the answer to its command. */
  public static final String WRONG_REPLY = "WRONGREPLY the reply does not fit the command";
}

package io.redquake.workloads.settings;

/** Bad usage or a bad input file. The message is a whole explanation for the user. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UsageException(String message) {
    super(message);
  }
}

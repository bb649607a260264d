package io.redquake.workloads.api;

/** The run cannot be done. The message is a whole explanation for the user. */
public class RunException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RunException(String message) {
    super(message);
  }

  public RunException(String message, Throwable cause) {
    super(message, cause);
  }
}

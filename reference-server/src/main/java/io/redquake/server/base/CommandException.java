package io.redquake.server.base;

/**
 * Ends a command with an error reply, in place of whatever it has replied so far. The message is
 * the whole reply, with its code: {@code "ERR no such key"}.
 */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String reply) {
    super(reply, null, false, false);
  }

  public static CommandException syntax() {
    return new CommandException("ERR syntax error");
  }

  public static CommandException wrongType() {
    return new CommandException(
        "WRONGTYPE Operation against a key holding the wrong kind of value");
  }

  public static CommandException notAnInteger() {
    return new CommandException("ERR value is not an integer or out of range");
  }

  public static CommandException notAFloat() {
    return new CommandException("ERR value is not a valid float");
  }

  public static CommandException noSuchKey() {
    return new CommandException("ERR no such key");
  }

  public String reply() {
    return String.valueOf(getMessage());
  }
}

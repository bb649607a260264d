package io.redquake.workloads.kit;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.Step;
import java.util.List;

/**
 * The one place that decides whether an error reply means "did not happen" or "may have happened".
 * An error that is not known here, such as a proxy's timeout, may have happened.
 */
public final class Errors {
  /** A server gives these before it starts a command, a transaction or a script. */
  private static final List<String> REFUSALS =
      List.of(
          "LOADING ",
          "BUSY ",
          "NOAUTH ",
          "NOSCRIPT ",
          "EXECABORT ",
          "MASTERDOWN ",
          "CLUSTERDOWN ",
          "MOVED ",
          "ASK ",
          "TRYAGAIN ",
          "CROSSSLOT ",
          "ERR Function not found",
          "ERR unknown command",
          "ERR max number of clients");

  /** A server that takes no writes gives these, to a command or to a script's first write. */
  private static final List<String> WRITE_REFUSALS =
      List.of("OOM ", "READONLY ", "MISCONF ", "NOREPLICAS ");

  /** These stop a single command before its effect, but a script after its earlier commands. */
  private static final List<String> COMMAND_REFUSALS =
      List.of(
          "NOPERM ",
          "WRONGTYPE ",
          "ERR wrong number of arguments",
          "ERR syntax error",
          "ERR value is ");

  private Errors() {}

  /** Whether a command, or the EXEC of a transaction, may have had an effect. */
  public static boolean commandMayHaveHappened(String error) {
    return !startsWithAny(error, REFUSALS)
        && !startsWithAny(error, WRITE_REFUSALS)
        && !startsWithAny(error, COMMAND_REFUSALS);
  }

  /** Whether a script or a function may have had an effect. */
  public static boolean scriptMayHaveHappened(String error) {
    // Redis adds the script's name and line to an error that came from inside.
    return !startsWithAny(error, REFUSALS) || error.contains(" script: ");
  }

  /** Whether a script may have stopped between two writes. A refusal comes at its first. */
  public static boolean scriptMayHaveStoppedHalfway(String error) {
    return error.contains(" script: ")
        && !startsWithAny(error, WRITE_REFUSALS)
        && !error.startsWith("ERR Script killed");
  }

  /** Notes the error that a single command got, and gives the step that it stands for. */
  public static Step ending(Operation operation, ReplyReader error) {
    String text = error.text();
    operation.noteError(text);
    return commandMayHaveHappened(text) ? Step.UNKNOWN : Step.FAILED;
  }

  private static boolean startsWithAny(String error, List<String> beginnings) {
    return beginnings.stream().anyMatch(error::startsWith);
  }
}

package io.redquake.reports.diff;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code diff.json} holds: how one server's replies differed from a standard's.
 *
 * @param stoppedBy why it ended early, or null
 * @param broken whether that was a server's doing, and not an interrupt
 */
public record ReplyDiff(
    int format,
    String command,
    long startEpochMillis,
    double seconds,
    Server standard,
    Server candidate,
    long seed,
    int sequences,
    List<Row> commands,
    Set<Kind> allowed,
    List<String> notes,
    @Nullable String stoppedBy,
    boolean broken) {

  public enum Kind {
    WRONG,
    UNSUPPORTED,
    ERROR_TEXT
  }

  /** {@code software} is what the server calls itself, or empty. */
  public record Server(String name, String target, String software) {}

  /** One command: how many of its replies were compared, and how many differed in each way. */
  public record Row(
      String command,
      long compared,
      long wrong,
      long unsupported,
      long errorText,
      List<Example> examples) {
    public long count(Kind kind) {
      return switch (kind) {
        case WRONG -> wrong;
        case UNSUPPORTED -> unsupported;
        case ERROR_TEXT -> errorText;
      };
    }
  }

  /**
   * Commands for {@code redis-cli} that show a difference on servers without their keys.
   *
   * @param request the one among them that is answered differently
   * @param repeatable false if the difference did not come again, so that nothing was shrunk
   */
  public record Example(
      Kind kind,
      int protocol,
      List<String> commands,
      String request,
      String expected,
      String actual,
      boolean repeatable) {}

  public long compared() {
    return commands.stream().mapToLong(Row::compared).sum();
  }
}

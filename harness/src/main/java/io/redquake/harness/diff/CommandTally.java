package io.redquake.harness.diff;

import io.redquake.protocol.differential.Difference;
import io.redquake.protocol.differential.Reply;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.reports.diff.ReplyDiff;
import io.redquake.reports.diff.ReplyDiff.Example;
import io.redquake.reports.diff.ReplyDiff.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What was found of one command. */
final class CommandTally {
  private static final int MAX_EXAMPLES_OF_A_KIND = 3;

  private final List<Kind> found = new ArrayList<>();
  private final List<Example> examples = new ArrayList<>();
  private final Set<String> shapes = new HashSet<>();
  private long compared;

  static Kind kindOf(Difference difference) {
    return Kind.valueOf(difference.kind().name());
  }

  /** The same for differences that probably have one cause. */
  static String shapeOf(Difference difference) {
    return difference.request().name()
        + shapeOf(difference.expected())
        + shapeOf(difference.actual());
  }

  private static String shapeOf(Reply reply) {
    // An error may quote arguments, a line number or a script's hash.
    return reply.type() == ReplyType.ERROR
        ? reply.text().replaceAll("(?s)['\\d].*| script: .*", "")
        : reply.type().name();
  }

  void countCall() {
    compared++;
  }

  /** Returns whether the difference is unlike the others, and so worth an example. */
  boolean count(Difference difference) {
    Kind kind = kindOf(difference);
    found.add(kind);
    long shown = examples.stream().filter(example -> example.kind() == kind).count();
    return shown < (kind == Kind.UNSUPPORTED ? 1 : MAX_EXAMPLES_OF_A_KIND)
        && shapes.add(shapeOf(difference));
  }

  void add(Example example) {
    examples.add(example);
  }

  ReplyDiff.Row toRow(String command) {
    return new ReplyDiff.Row(
        command,
        compared,
        Collections.frequency(found, Kind.WRONG),
        Collections.frequency(found, Kind.UNSUPPORTED),
        Collections.frequency(found, Kind.ERROR_TEXT),
        examples.stream().sorted(Comparator.comparing(Example::kind)).toList());
  }
}

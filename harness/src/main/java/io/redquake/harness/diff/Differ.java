package io.redquake.harness.diff;

import io.redquake.harness.run.Interrupt;
import io.redquake.protocol.differential.Difference;
import io.redquake.protocol.differential.Reply;
import io.redquake.protocol.differential.ReplyComparison;
import io.redquake.protocol.differential.Request;
import io.redquake.protocol.differential.Step;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.reports.diff.ReplyDiff;
import io.redquake.reports.diff.ReplyDiff.Example;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Runs sequences on two servers, and keeps count by command of how their replies differ. */
final class Differ {
  /** In examples, in place of the run's own prefix. */
  private static final String SHOWN_PREFIX = "rq:{diff}:";

  private static final int MAX_RESTARTS_OF_A_SEQUENCE = 50;
  private static final int MAX_SHOWN_REPLY_LENGTH = 2000;

  private final Peer standard;
  private final Peer candidate;
  private final String keyPrefix;
  private final Interrupt interrupt;
  private final Map<String, CommandTally> tallies = new TreeMap<>();
  private final Set<String> unsupported = new HashSet<>();
  private int protocol = 2;
  private int sequencesCutShort;

  Differ(Peer standard, Peer candidate, String keyPrefix, Interrupt interrupt) {
    this.standard = standard;
    this.candidate = candidate;
    this.keyPrefix = keyPrefix;
    this.interrupt = interrupt;
  }

  /** Blocking commands are sent inside MULTI, and on a server without it they would block. */
  void probeTransactions() {
    List<Step> probe = List.of(new Step(List.of(Request.of("MULTI"), Request.of("EXEC"))));
    compare(probe);
    if (standard.run(probe).getFirst().getFirst().type() == ReplyType.ERROR
        || candidate.run(probe).getFirst().getFirst().type() == ReplyType.ERROR) {
      unsupported.add("MULTI");
    }
  }

  /** Returns whether both servers speak it. */
  boolean switchToResp3() {
    Reply expected = standard.switchToResp3();
    Reply actual = candidate.switchToResp3();
    Request hello = Request.of("HELLO", "3");
    tally(hello).countCall();
    if ((expected.type() == ReplyType.ERROR) != (actual.type() == ReplyType.ERROR)) {
      Difference difference = new Difference(Difference.Kind.UNSUPPORTED, hello, expected, actual);
      tally(hello).count(difference);
      tally(hello).add(example(List.of(new Step(List.of(hello))), difference, true));
    }
    protocol = 3;
    return expected.type() != ReplyType.ERROR && actual.type() != ReplyType.ERROR;
  }

  /**
   * After a step that may have left the servers with different data, the sequence starts again
   * without it, so that the commands after it are not blamed.
   */
  void compare(List<Step> sequence) {
    List<Step> steps = new ArrayList<>(sequence);
    int judged = 0;
    for (int restarts = 0; restarts <= MAX_RESTARTS_OF_A_SEQUENCE; restarts++) {
      steps.subList(judged, steps.size()).removeIf(this::usesUnsupported);
      List<List<Reply>> expected = standard.run(steps);
      List<List<Reply>> actual = candidate.run(steps);
      while (judged < steps.size()
          && judge(steps.subList(0, judged + 1), expected.get(judged), actual.get(judged))) {
        judged++;
      }
      if (judged == steps.size() || interrupt.isRequested()) {
        return;
      }
      steps.remove(judged);
    }
    sequencesCutShort++;
  }

  /** Counts the last of these steps, and returns whether the servers' data still agree. */
  private boolean judge(List<Step> steps, List<Reply> expected, List<Reply> actual) {
    steps.getLast().requests().forEach(request -> tally(request).countCall());
    for (Difference difference : ReplyComparison.compare(steps.getLast(), expected, actual)) {
      CommandTally tally = tally(difference.request());
      if (tally.count(difference)) {
        tally.add(shrink(List.copyOf(steps), difference));
      }
      if (difference.kind() == Difference.Kind.UNSUPPORTED) {
        unsupported.add(difference.request().name());
      }
      if (difference.kind() != Difference.Kind.ERROR_TEXT) {
        return false;
      }
    }
    return true;
  }

  private Example shrink(List<Step> steps, Difference difference) {
    if (again(steps, difference).isEmpty()) {
      return example(List.of(steps.getLast()), difference, false);
    }
    List<Step> few =
        Shrinker.shrink(
            steps, fewer -> !interrupt.isRequested() && again(fewer, difference).isPresent());
    Optional<Difference> shown = again(few, difference);
    return example(few, shown.orElse(difference), shown.isPresent());
  }

  /** A difference of the same shape in the last step, with no graver one before it. */
  private Optional<Difference> again(List<Step> steps, Difference original) {
    List<List<Reply>> expected = standard.run(steps);
    List<List<Reply>> actual = candidate.run(steps);
    for (int i = 0; i < steps.size(); i++) {
      for (Difference found :
          ReplyComparison.compare(steps.get(i), expected.get(i), actual.get(i))) {
        if (i == steps.size() - 1
            && CommandTally.shapeOf(found).equals(CommandTally.shapeOf(original))) {
          return Optional.of(found);
        }
        if (found.kind() != Difference.Kind.ERROR_TEXT) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  private Example example(List<Step> steps, Difference difference, boolean repeatable) {
    return new Example(
        CommandTally.kindOf(difference),
        protocol,
        steps.stream().flatMap(step -> step.requests().stream()).map(this::show).toList(),
        show(difference.request()),
        excerpt(difference.expected()),
        excerpt(difference.actual()),
        repeatable);
  }

  private String show(Object value) {
    return value.toString().replace(keyPrefix, SHOWN_PREFIX);
  }

  private String excerpt(Reply reply) {
    String text = show(reply);
    return text.length() <= MAX_SHOWN_REPLY_LENGTH
        ? text
        : text.substring(0, MAX_SHOWN_REPLY_LENGTH) + "...";
  }

  private boolean usesUnsupported(Step step) {
    return step.requests().stream().anyMatch(request -> unsupported.contains(request.name()));
  }

  private CommandTally tally(Request request) {
    return tallies.computeIfAbsent(request.name(), _ -> new CommandTally());
  }

  int sequencesCutShort() {
    return sequencesCutShort;
  }

  List<ReplyDiff.Row> rows() {
    return tallies.entrySet().stream().map(row -> row.getValue().toRow(row.getKey())).toList();
  }
}

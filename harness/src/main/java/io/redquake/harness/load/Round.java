package io.redquake.harness.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.topology.Commands;
import io.redquake.harness.topology.Commands.Role;
import io.redquake.harness.topology.Redirect;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The commands that an actor wrote at once, kept until each has a reply that is not a redirect. A
 * unit, which is a command or a whole transaction, is sent again only if it did not run.
 */
final class Round {
  private static final byte[] ASKING = new RespWriter().command("ASKING").toByteArray();
  private static final int ASKING_REPLY = -1;

  private final byte[] request;
  private final Commands commands = new Commands();
  private final ReplyReader[] answers;

  /** By a unit's first command: why it must be sent again. */
  private final @Nullable Redirect[] redirects;

  private final boolean[] toSend;
  private final Queue<Integer> awaited = new ArrayDeque<>();

  Round(RespWriter written) {
    request = written.toByteArray();
    commands.scan(request, 0, request.length);
    answers = new ReplyReader[commands.count()];
    redirects = new Redirect[commands.count()];
    toSend = new boolean[commands.count()];
    Arrays.fill(toSend, true);
  }

  /** Writes the units that are next to be sent. */
  void write(RespWriter out, boolean asking) {
    for (int first = 0; first < answers.length; first = commands.unitEnd(first)) {
      if (toSend[first]) {
        int end = commands.unitEnd(first);
        if (asking) {
          out.raw(ASKING);
          awaited.add(ASKING_REPLY);
        }
        out.raw(request, commands.start(first), commands.start(end) - commands.start(first));
        IntStream.range(first, end).forEach(awaited::add);
      }
    }
  }

  /** Adopts a lone command that has been written already. */
  void alreadyWritten() {
    awaited.add(0);
  }

  /** Returns whether all that was written has been answered. */
  boolean take(ReplyReader reply) {
    int command = awaited.remove();
    if (command != ASKING_REPLY) {
      answers[command] = reply.copy();
    }
    return awaited.isEmpty();
  }

  /** Whether a WATCH among those just answered succeeded. */
  boolean beganWatching() {
    return IntStream.range(0, answers.length)
        .anyMatch(i -> toSend[i] && commands.role(i) == Role.WATCH && !answers[i].isError());
  }

  boolean endsWatching() {
    Role last = commands.role(answers.length - 1);
    return last == Role.WAIT || last == Role.EXEC || last == Role.DISCARD || last == Role.UNWATCH;
  }

  /**
   * Looks at the replies from {@code sender}, and returns where the next units must go; null if
   * every command has its answer.
   *
   * @param watching whether keys are watched there, which no other node would honour
   */
  @Nullable Redirect settle(Endpoint sender, boolean watching) {
    Redirect next = null;
    for (int first = 0; first < answers.length; first = commands.unitEnd(first)) {
      if (toSend[first]) {
        redirects[first] = redirectOf(first, sender, watching);
      }
      next = next == null ? redirects[first] : next;
    }
    for (int first = 0; first < answers.length; first = commands.unitEnd(first)) {
      // Only a unit that was told to may follow ASKING: its key must have left the other node.
      // WAIT speaks for one connection, so it goes along.
      toSend[first] =
          next != null && (next.equals(redirects[first]) || commands.role(first) == Role.WAIT);
    }
    return next;
  }

  /** After {@link #settle}: whether a WATCH must be sent again, though a later command has run. */
  boolean ranAheadOfItsWatch() {
    boolean watchIsOpen = false;
    for (int first = 0; first < answers.length; first = commands.unitEnd(first)) {
      if (watchIsOpen && redirects[first] == null && commands.role(first) != Role.WAIT) {
        return true;
      }
      watchIsOpen |= commands.role(first) == Role.WATCH && redirects[first] != null;
    }
    return false;
  }

  List<ReplyReader> answers() {
    return List.of(answers);
  }

  private @Nullable Redirect redirectOf(int first, Endpoint sender, boolean watching) {
    int last = commands.unitEnd(first) - 1;
    boolean transaction = commands.role(first) == Role.MULTI;
    boolean undone =
        commands.role(last) == Role.DISCARD
            || (commands.role(last) == Role.EXEC && answers[last].isError());
    if (transaction && !undone) {
      return null;
    }
    for (int command = first; command <= last; command++) {
      Redirect redirect = Redirect.in(answers[command], sender);
      if (redirect != null && transaction && watching) {
        showAsAborted(first, last);
        return null;
      }
      if (redirect != null) {
        return redirect;
      }
    }
    return null;
  }

  /** As if a watched key had changed, which is what its move amounts to. The actor starts again. */
  private void showAsAborted(int multi, int last) {
    Arrays.setAll(answers, i -> i > multi && i < last ? reply("+QUEUED") : answers[i]);
    answers[last] = reply(commands.role(last) == Role.EXEC ? "*-1" : "+OK");
  }

  private static ReplyReader reply(String line) {
    byte[] bytes = (line + "\r\n").getBytes(US_ASCII);
    return new ReplyReader().wrap(bytes, 0, bytes.length);
  }
}

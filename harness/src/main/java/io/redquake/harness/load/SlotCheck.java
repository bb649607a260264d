package io.redquake.harness.load;

import io.redquake.harness.topology.Slots;
import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.UsageException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses an operation whose keys, as the server finds them, lie in more than one slot. */
final class SlotCheck {
  private final String operation;
  private final Session session;
  private byte @Nullable [] firstKey;

  SlotCheck(String operation, Session session) {
    this.operation = operation;
    this.session = session;
  }

  /** Looks at more of the operation's commands. The session must have no replies outstanding. */
  void add(RespWriter request) {
    ReplyStream commands = new ReplyStream();
    commands.accept(request.buffer(), request.size());
    List<Object[]> questions = new ArrayList<>();
    while (commands.advance()) {
      List<Object> words = new ArrayList<>(List.of("COMMAND", "GETKEYS"));
      for (ReplyReader command = commands.reply(); command.hasNext(); ) {
        words.add(command.next().copyContent());
      }
      questions.add(words.toArray());
    }
    List<byte[]> keys = new ArrayList<>();
    session.pipeline(
        questions.size(),
        (out, i) -> out.command(questions.get((int) i)),
        (reply, _) -> {
          for (int left = reply.elements(); left > 0; left--) {
            keys.add(reply.next().copyContent());
          }
        });
    keys.forEach(this::add);
  }

  private void add(byte[] key) {
    if (firstKey == null) {
      firstKey = key;
    } else if (Slots.of(key) != Slots.of(firstKey)) {
      throw new UsageException(
          "CROSSSLOT: the operation %s uses %s (slot %d) and %s (slot %d), and a cluster needs one slot for all of an operation's keys. Give them the same {hash tag}."
              .formatted(
                  operation,
                  Printable.quote(firstKey),
                  Slots.of(firstKey),
                  Printable.quote(key),
                  Slots.of(key)));
    }
  }
}

package io.redquake.harness.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names the commands of one connection, and puts errors in the place of some.
 *
 * <p>A command that is to fail is swapped for one that no server knows, and the server's complaint
 * is swapped for the error. So the error keeps its place among pipelined replies and pushes, and
 * aborts an open transaction, without the proxy having to know which commands have how many
 * replies.
 */
final class CommandFilter {
  private static final String STAND_IN = "redquake-injected-error";
  private static final byte[] STAND_IN_COMMAND = new RespWriter().command(STAND_IN).toByteArray();
  private static final Pattern NAME =
      Pattern.compile("\\*[0-9]+\r\n\\$[0-9]+\r\n([^\r]*)\r|[ \t]*([^*\\s]\\S*)");

  /** An EXEC is still sent after its stand-in, to end the transaction; its reply is not passed. */
  private record Injected(String error, boolean hidesNextReply) {}

  private final Queue<Injected> injected = new ArrayDeque<>();
  final Frames requests;
  final Frames replies;

  CommandFilter(Pipe toServer, Pipe toClient) {
    requests = new Frames(new Requests(toServer));
    replies = new Frames(new Replies(toClient));
  }

  static String commandName(byte[] head) {
    Matcher name = NAME.matcher(new String(head, ISO_8859_1));
    return name.lookingAt()
        ? name.group(name.group(1) == null ? 2 : 1).toUpperCase(Locale.ROOT)
        : "";
  }

  private final class Requests implements Frames.Listener {
    private final Pipe pipe;
    private boolean passing;

    Requests(Pipe pipe) {
      this.pipe = pipe;
    }

    @Override
    public void head(byte[] bytes) {
      String command = commandName(bytes);
      String error = pipe.errorFor(command);
      passing = error == null || command.equals("EXEC");
      if (error != null) {
        injected.add(new Injected(error, passing));
        pipe.hold(STAND_IN_COMMAND, "");
      }
      if (passing) {
        pipe.hold(bytes, command);
      }
    }

    @Override
    public void rest(byte[] bytes) {
      if (passing) {
        pipe.hold(bytes, "");
      }
    }
  }

  private final class Replies implements Frames.Listener {
    private final Pipe pipe;
    private boolean passing;
    private boolean hideNext;

    Replies(Pipe pipe) {
      this.pipe = pipe;
    }

    @Override
    public void head(byte[] bytes) {
      boolean isComplaint =
          bytes[0] == '-'
              && !injected.isEmpty()
              && new String(bytes, ISO_8859_1).contains(STAND_IN);
      boolean isHidden = hideNext && bytes[0] != '>';
      passing = !isComplaint && !isHidden;
      if (isComplaint) {
        Injected next = injected.remove();
        hideNext = next.hidesNextReply();
        pipe.hold(("-" + next.error() + "\r\n").getBytes(UTF_8), "");
      } else if (isHidden) {
        hideNext = false;
      } else {
        pipe.hold(bytes, "");
      }
    }

    @Override
    public void rest(byte[] bytes) {
      if (passing) {
        pipe.hold(bytes, "");
      }
    }
  }
}

package io.redquake.harness.topology;

import io.redquake.harness.client.Endpoint;
import io.redquake.protocol.resp.ReplyReader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An error that says that a command did not run here, and may be sent again.
 *
 * @param node null for {@link Kind#LATER}
 */
public record Redirect(Kind kind, int slot, @Nullable Endpoint node) {
  public enum Kind {
    MOVED,
    /** This command alone goes there, after ASKING. */
    ASK,
    /** The slot is half moved or has no primary just now; ask its owner again in a moment. */
    LATER
  }

  private static final Redirect LATER = new Redirect(Kind.LATER, Commands.NO_SLOT, null);
  private static final Pattern ELSEWHERE =
      Pattern.compile("(MOVED|ASK) ([0-9]{1,5}) (\\S*):([0-9]{1,5})");
  private static final Pattern NOT_NOW =
      Pattern.compile("(TRYAGAIN|CLUSTERDOWN|READONLY|MASTERDOWN|LOADING) .*");

  /** Null if the reply, which came from {@code sender}, is anything else. */
  public static @Nullable Redirect in(ReplyReader reply, Endpoint sender) {
    if (!reply.isError()) {
      return null;
    }
    String text = reply.text();
    Matcher parts = ELSEWHERE.matcher(text);
    if (!parts.matches()) {
      // From inside a script, its earlier commands may have had effects.
      return NOT_NOW.matcher(text).matches() && !text.contains(" script: ") ? LATER : null;
    }
    return new Redirect(
        Kind.valueOf(parts.group(1)),
        Integer.parseInt(parts.group(2)) % Slots.COUNT,
        sender.sibling(parts.group(3), Integer.parseInt(parts.group(4))));
  }
}

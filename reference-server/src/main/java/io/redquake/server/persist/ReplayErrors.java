package io.redquake.server.persist;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Log;
import org.jspecify.annotations.Nullable;

/** Judges the replies to the commands of a log or of a primary, which all succeeded once. */
public final class ReplayErrors {
  private static final int MAX_WARNINGS = 10;

  private final Log log;
  private int warnings;

  public ReplayErrors(Log log) {
    this.log = log;
  }

  /** Returns the first error in the reply that means a change is missing, and warns of others. */
  public @Nullable String firstFatal(RespWriter reply) {
    if (reply.size() == 0) {
      return null;
    }
    ReplyReader value = new ReplyReader().wrap(reply.buffer(), 0, reply.size());
    while (!value.isError() || excuses(value.text())) {
      if (!value.hasNext()) {
        return null;
      }
      value.next();
    }
    return value.text();
  }

  /** A script that keeps its writes to itself can leave a key with another type, or none. */
  private boolean excuses(String error) {
    boolean excused = error.startsWith("WRONGTYPE") || error.equals("ERR no such key");
    if (excused && warnings < MAX_WARNINGS) {
      warnings++;
      log.warning("A command of the log or of the primary is passed over: " + error);
    }
    return excused;
  }
}

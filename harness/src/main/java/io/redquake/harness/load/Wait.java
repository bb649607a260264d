package io.redquake.harness.load;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What makes a write acknowledged, beyond its reply.
 *
 * @param replicas how many must have it
 * @param fsync whether they, and the primary, must have it on disk: WAITAOF rather than WAIT
 */
public record Wait(int replicas, boolean fsync, Duration timeout) {

  void write(RespWriter out) {
    if (fsync) {
      out.command("WAITAOF", 1, replicas, timeout.toMillis());
    } else {
      out.command("WAIT", replicas, timeout.toMillis());
    }
  }

  /** Null if the reply says that enough have the write. */
  @Nullable String shortfall(ReplyReader reply) {
    if (reply.isError()) {
      return reply.text();
    }
    if (fsync && reply.next().longOr(0) < 1) {
      return "WAITAOF ended before the primary had the write on disk";
    }
    long have = (fsync ? reply.next() : reply).longOr(0);
    return have >= replicas
        ? null
        : "%s ended with %d of %d replicas".formatted(fsync ? "WAITAOF" : "WAIT", have, replicas);
  }
}

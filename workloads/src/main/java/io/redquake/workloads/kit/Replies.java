package io.redquake.workloads.kit;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;

/** Reads the value that a reply stands on, and throws {@link Unfit} if it is of another kind. */
public final class Replies {
  /** The reply cannot be the answer to the command. */
  public static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Unfit() {
      super(null, null, false, false);
    }
  }

  private Replies() {}

  public static void require(boolean fits) {
    if (!fits) {
      throw new Unfit();
    }
  }

  public static void status(ReplyReader reply) {
    require(reply.type() == ReplyType.STATUS);
  }

  public static long integer(ReplyReader reply) {
    require(reply.type() == ReplyType.INTEGER);
    return spelt(reply);
  }

  /** A stored whole number, or {@code ifAbsent} for a null. */
  public static long stored(ReplyReader reply, long ifAbsent) {
    if (reply.isNull()) {
      return ifAbsent;
    }
    require(reply.type() == ReplyType.BULK || reply.type() == ReplyType.DOUBLE);
    return spelt(reply);
  }

  /** The number of values in an array, set or map. */
  public static int elements(ReplyReader reply) {
    require(reply.type().isAggregate());
    return reply.elements();
  }

  public static ReplyReader array(ReplyReader reply, int elements) {
    require(elements(reply) == elements);
    return reply;
  }

  private static long spelt(ReplyReader reply) {
    long value = reply.longOr(Long.MIN_VALUE);
    require(value != Long.MIN_VALUE);
    return value;
  }
}

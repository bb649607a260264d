package io.redquake.harness.fault;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Session;

/** Data of a given size, built in small commands so that building it holds nobody up. */
enum BigData {
  STRINGS("keys", "MSET", "EXISTS"),
  HASH("fields", "HSET", "HLEN"),
  SET("members", "SADD", "SCARD"),
  LIST("elements", "RPUSH", "LLEN"),
  SORTED_SET("members", "ZADD", "ZCARD");

  private static final int BATCH = 500;
  private static final long MAX_PREBUILT = 2_000_000;
  private static final int MAX_COPIES = 10;

  final String unit;
  private final String add;
  private final String count;

  BigData(String unit, String add, String count) {
    this.unit = unit;
    this.add = add;
    this.count = count;
  }

  /**
   * For a fault that uses its data up. If it happens a few times, each gets a copy now. If more
   * often, most must build their own anyway, and copies would only make the server's memory slope.
   */
  void ensureCopies(Session session, String keys, long size, int episodes) {
    long wanted = episodes > MAX_COPIES ? 1 : Math.min(episodes, copies(size));
    for (int repeat = 0; repeat < wanted; repeat++) {
      ensure(session, copyKey(keys, size, repeat), size);
    }
  }

  /** The key of a repeat's own data, which a later repeat builds again. */
  static String copyKey(String keys, long size, int repeat) {
    return keys + repeat % copies(size);
  }

  /** The n-th key of {@link #STRINGS}. */
  static String stringKey(String key, long index) {
    return key + ":" + index;
  }

  /** Builds the data unless it is there: a fault may have deleted, evicted or lost it. */
  void ensure(Session session, String key, long size) {
    boolean isWhole =
        this == STRINGS
            ? session.call(count, stringKey(key, 0), stringKey(key, size - 1)).longOr(0) == 2
            : session.call(count, key).longOr(0) == size;
    if (!isWhole) {
      session.call("UNLINK", key);
      session.load(
          Math.ceilDiv(size, BATCH),
          (out, batch) -> writeBatch(out, key, batch * BATCH, Math.min(size, (batch + 1) * BATCH)));
    }
  }

  private static long copies(long size) {
    return Math.clamp(MAX_PREBUILT / size, 1, MAX_COPIES);
  }

  private void writeBatch(RespWriter out, String key, long from, long to) {
    long arguments = (to - from) * (this == SET || this == LIST ? 1 : 2);
    if (this == STRINGS) {
      out.array(1 + arguments).bulk(add);
    } else {
      out.array(2 + arguments).bulk(add).bulk(key);
    }
    for (long i = from; i < to; i++) {
      // Out of order, so that sorting is work.
      long scattered = i * 2_654_435_761L % 1_000_003;
      switch (this) {
        case STRINGS -> out.bulk(stringKey(key, i)).bulk(1);
        case HASH -> out.bulk(i).bulk(1);
        case SET -> out.bulk("m" + i);
        case LIST -> out.bulk(scattered);
        case SORTED_SET -> out.bulk(scattered).bulk(i);
      }
    }
  }
}

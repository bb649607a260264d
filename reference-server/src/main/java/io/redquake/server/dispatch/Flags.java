package io.redquake.server.dispatch;

import java.util.List;

/** The flags of a {@link Command}, with Redis's meanings. */
public final class Flags {
  /** May change data; logged as sent when it has, unless the handler says otherwise. */
  public static final int WRITE = 1;

  public static final int READONLY = 1 << 1;

  /** Refused when memory is full. */
  public static final int DENY_OOM = 1 << 2;

  public static final int ADMIN = 1 << 3;
  public static final int PUBSUB = 1 << 4;
  public static final int NO_SCRIPT = 1 << 5;
  public static final int BLOCKING = 1 << 6;

  /** Redis allows it while data is loaded. Here connections wait for that. */
  public static final int LOADING = 1 << 7;

  public static final int STALE = 1 << 8;
  public static final int SKIP_MONITOR = 1 << 9;
  public static final int SKIP_SLOWLOG = 1 << 10;
  public static final int FAST = 1 << 11;
  public static final int NO_AUTH = 1 << 12;
  public static final int NO_MANDATORY_KEYS = 1 << 13;
  public static final int NO_ASYNC_LOADING = 1 << 14;
  public static final int NO_MULTI = 1 << 15;
  public static final int MOVABLE_KEYS = 1 << 16;

  /** Allowed while a script runs past its time limit. */
  public static final int ALLOW_BUSY = 1 << 17;

  /** Not a write itself, but may cause some, as EVAL does. CLIENT PAUSE WRITE holds it. */
  public static final int MAY_REPLICATE = 1 << 18;

  /** Runs at once inside MULTI, and is not queued. */
  public static final int NOT_QUEUED = 1 << 19;

  /** Allowed for a subscribed RESP2 client. */
  public static final int WHILE_SUBSCRIBED = 1 << 20;

  /** Needs {@code enable-debug-command}. */
  public static final int PROTECTED = 1 << 21;

  /** As quick as a FAST command, though Redis does not call it so. */
  public static final int QUICK = 1 << 24;

  /** The names that COMMAND gives, by bit. */
  static final List<String> NAMES =
      List.of(
          "write",
          "readonly",
          "denyoom",
          "admin",
          "pubsub",
          "noscript",
          "blocking",
          "loading",
          "stale",
          "skip_monitor",
          "skip_slowlog",
          "fast",
          "no_auth",
          "no_mandatory_keys",
          "no_async_loading",
          "no_multi",
          "movablekeys",
          "allow_busy");

  private Flags() {}
}

package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.Database;
import io.redquake.server.store.Entry;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.ExpirySweeper;
import io.redquake.server.store.Keyspace;
import java.util.Locale;

/** EXPIRE, TTL and their kin, and the periodic search for keys that have expired. */
public final class ExpiryCommands {
  private static final long SLICE_NANOS = 1_000_000;
  private static final long REST_MILLIS = 3;

  private final Server server;
  private final Keyspace keyspace;
  private final ExpirySweeper sweeper;
  private boolean sweepsEnabled = true;
  private boolean sweepScheduled;

  private ExpiryCommands(Server server) {
    this.server = server;
    keyspace = server.keyspace();
    sweeper = new ExpirySweeper(keyspace, server.config());
  }

  public static void register(Server server) {
    ExpiryCommands expiry = new ExpiryCommands(server);
    CommandTable.Family family = server.commands().family("generic");
    expiry.add(family, ExpiryUnit.EX, "expire", "ttl");
    expiry.add(family, ExpiryUnit.PX, "pexpire", "pttl");
    expiry.add(family, ExpiryUnit.EXAT, "expireat", "expiretime");
    expiry.add(family, ExpiryUnit.PXAT, "pexpireat", "pexpiretime");
    family.add("persist", 2, WRITE | FAST, call -> call.reply().integer(persist(call))).key();
    server.lifecycle().onCron(expiry::sweep);
    server
        .debug()
        .add("set-active-expire", 3, "0 expires keys on access only.", expiry::enableSweeps);
  }

  private void add(CommandTable.Family family, ExpiryUnit unit, String setter, String getter) {
    family.add(setter, -3, WRITE | FAST, call -> expire(call, unit)).key();
    family.add(getter, 2, READONLY | FAST, call -> timeToLive(call, unit)).key();
  }

  private void expire(Call call, ExpiryUnit unit) {
    boolean ifNone = false;
    boolean ifAny = false;
    boolean ifLater = false;
    boolean ifSooner = false;
    for (int i = 3; i < call.count(); i++) {
      switch (call.text(i).toLowerCase(Locale.ROOT)) {
        case "nx" -> ifNone = true;
        case "xx" -> ifAny = true;
        case "gt" -> ifLater = true;
        case "lt" -> ifSooner = true;
        default -> throw new CommandException("ERR Unsupported option " + call.excerpt(i));
      }
    }
    if (ifNone && (ifAny || ifLater || ifSooner)) {
      throw new CommandException(
          "ERR NX and XX, GT or LT options at the same time are not compatible");
    }
    if (ifLater && ifSooner) {
      throw new CommandException("ERR GT and LT options at the same time are not compatible");
    }
    long wanted = unit.expiry(call, 2, keyspace.nowMillis());
    Entry entry = call.db().write(call.arg(1));
    long current = entry == null ? Database.NO_EXPIRY : entry.expiryMillis();
    boolean refused =
        current == Database.NO_EXPIRY
            ? entry == null || ifAny || ifLater
            : ifNone || (ifLater && wanted <= current) || (ifSooner && wanted >= current);
    if (!refused) {
      expireAt(keyspace, call, wanted);
    }
    call.reply().integer(!refused);
  }

  /** Sets the expiry of the call's first key, and logs it as an absolute time. */
  static void expireAt(Keyspace keyspace, Call call, long expiryMillis) {
    Slice key = call.arg(1);
    if (expiryMillis <= keyspace.nowMillis() && !keyspace.isLoading()) {
      call.db().delete(key);
      call.propagate("DEL", key);
      return;
    }
    call.db().setExpiry(key, Math.max(0, expiryMillis));
    call.db().publish(EventClass.GENERIC, "expire", key);
    if (call.isPropagating()) {
      call.propagate("PEXPIREAT", key, expiryMillis);
    }
  }

  static boolean persist(Call call) {
    Entry entry = call.db().write(call.arg(1));
    if (entry == null || entry.expiryMillis() == Database.NO_EXPIRY) {
      return false;
    }
    call.db().setExpiry(call.arg(1), Database.NO_EXPIRY);
    call.db().publish(EventClass.GENERIC, "persist", call.arg(1));
    return true;
  }

  private void timeToLive(Call call, ExpiryUnit unit) {
    Entry entry = call.db().inspect(call.arg(1));
    if (entry == null || entry.expiryMillis() == Database.NO_EXPIRY) {
      call.reply().integer(entry == null ? -2 : -1);
    } else {
      call.reply().integer(unit.express(entry.expiryMillis(), keyspace.nowMillis()));
    }
  }

  private void enableSweeps(Call call) {
    sweepsEnabled = call.longAt(2) != 0;
    call.reply().ok();
  }

  /** Takes a quarter of the thread at most, as in Redis, but in slices of a millisecond. */
  private void sweep() {
    if (!sweepsEnabled || sweepScheduled || keyspace.areRemovalsPaused()) {
      return;
    }
    long startNanos = System.nanoTime();
    if (sweeper.sweep(startNanos + SLICE_NANOS, server.dispatcher()::endUnit)) {
      sweepScheduled = true;
      server.loop().timers().schedule(REST_MILLIS, this::sweepAgain);
    }
    server.dispatcher().latency().record("expire-cycle", System.nanoTime() - startNanos);
  }

  private void sweepAgain() {
    sweepScheduled = false;
    sweep();
  }
}

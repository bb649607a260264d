package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.protocol.resp.Printable;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.HeapBudget;
import io.redquake.server.base.Slice;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Flags;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.number.Doubles;
import io.redquake.server.store.AccessTracker;
import io.redquake.server.store.Database;
import io.redquake.server.store.Entry;
import io.redquake.server.store.Keyspace;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/** DEBUG, with those of its subcommands that belong to no other feature. */
public final class DebugTools {
  private DebugTools() {}

  public static void register(Server server) {
    Setting<Permission> permission =
        server.config().choice("enable-debug-command", Permission.NO).immutable();
    DebugCommands debug = server.debug();
    server
        .commands()
        .family("server")
        .add("debug", -2, ADMIN | NO_SCRIPT | LOADING | STALE | Flags.PROTECTED, debug::handle);
    server.dispatcher().admission().setProtection(client -> permission.get().allows(client));
    debug.add("sleep", 3, "Stop the command thread for that many seconds.", DebugTools::sleep);
    debug.add("object", 3, "Describe how a key is stored.", call -> object(call, server));
    debug.add(
        "populate",
        -3,
        "<count> [<prefix> [<size>]] makes string keys.",
        call -> populate(call, server.keyspace()));
    debug.add("protocol", 3, "Reply with a sample of the named RESP3 type.", DebugTools::protocol);
    debug.add("log", 3, "Write a message to the log.", call -> log(call, server));
    debug.add("error", 3, "Reply with that error.", call -> call.reply().error(call.text(2)));
  }

  private static void sleep(Call call) {
    long nanos =
        (long) (Doubles.parseLeniently(call.buffer(), call.offset(2), call.length(2)) * 1e9);
    long startNanos = System.nanoTime();
    for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - startNanos)) {
      LockSupport.parkNanos(left);
    }
    call.reply().ok();
  }

  private static void log(Call call, Server server) {
    server.log().warning("DEBUG LOG: " + Printable.quote(call.bytes(2)));
    call.reply().ok();
  }

  private static void object(Call call, Server server) {
    Entry entry = call.db().peek(call.arg(2));
    if (entry == null) {
      throw CommandException.noSuchKey();
    }
    AccessTracker access = server.keyspace().access();
    call.reply()
        .status(
            String.join(
                " ",
                "Value at:0x0 refcount:1",
                "encoding:" + entry.encoding(),
                "serializedlength:" + server.debug().serializedLength(entry),
                "lru:" + access.bits(entry),
                "lru_seconds_idle:" + access.idleSeconds(entry)));
  }

  private static void populate(Call call, Keyspace keyspace) {
    if (call.count() > 5) {
      throw call.subcommandSyntax();
    }
    long count = call.positiveAt(2);
    String prefix = (call.count() > 3 ? call.text(3) : "key") + ":";
    int size = call.count() > 4 ? (int) call.longBetween(4, 0, Integer.MAX_VALUE) : 0;
    for (long i = 0; i < count; i++) {
      if (keyspace.bytesOccupied() > HeapBudget.DATA_BYTES) {
        throw new CommandException(MemoryLimit.HEAP_FULL);
      }
      Slice key = Slice.of(prefix + i);
      byte[] value = Slice.of("value:" + i).bytes();
      if (call.db().peek(key) == null) {
        call.db()
            .setString(
                key, Slice.of(size == 0 ? value : Arrays.copyOf(value, size)), Database.NO_EXPIRY);
      }
    }
    call.reply().ok();
  }

  private static void protocol(Call call) {
    Reply reply = call.reply();
    String bigNumber = "1234567999999999999999999999999999999";
    switch (call.text(2).toLowerCase(Locale.ROOT)) {
      case "string" -> reply.bulk("Hello World");
      case "integer" -> reply.integer(12_345);
      case "double" -> reply.number(3.141);
      case "bignum" -> reply.bigNumber(bigNumber);
      case "null" -> reply.nullBulk();
      case "true" -> reply.bool(true);
      case "false" -> reply.bool(false);
      case "verbatim" -> reply.verbatim("This is a verbatim\nstring");
      case "array" -> sample(reply::array, reply::integer);
      case "set" -> sample(reply::set, reply::integer);
      case "map" ->
          sample(
              reply::map,
              i -> {
                reply.integer(i);
                reply.bool(i == 1);
              });
      case "attrib" -> replyWithAttribute(reply);
      default ->
          throw new CommandException(
              "ERR Wrong protocol type name. Please use one of the following:"
                  + " string|integer|double|bignum|null|array|set|map|attrib|verbatim|true|false");
    }
  }

  private static void sample(LongConsumer header, LongConsumer element) {
    header.accept(3);
    for (long i = 0; i < 3; i++) {
      element.accept(i);
    }
  }

  private static void replyWithAttribute(Reply reply) {
    if (reply.isResp3()) {
      reply.writer().header('|', 1).bulk("key-popularity").array(2).bulk("key:123").integer(90);
    }
    reply.bulk("Some real reply following the attribute");
  }
}

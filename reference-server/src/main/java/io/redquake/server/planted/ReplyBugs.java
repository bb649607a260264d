package io.redquake.server.planted;

import static io.redquake.server.planted.Seam.capture;
import static io.redquake.server.planted.Seam.send;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Bugs in what a client is told. The data stays right. */
final class ReplyBugs {
  private static final List<String> GET = List.of("get");
  private static final List<String> STRING_WRITES = List.of("set", "incr", "incrby", "decrby");
  private static final int EMPTY_READS = 100;
  private static final int MAX_REMEMBERED_KEYS = 200_000;

  private ReplyBugs() {}

  static void findNothingAfterStart(Seam seam) {
    boolean startedWithData = seam.server().keyspace().keyCount() > 0;
    int[] left = {startedWithData ? EMPTY_READS : 0};
    seam.sometimes(
        GET,
        (call, real) -> {
          if (left[0] > 0) {
            left[0]--;
            call.reply().nullBulk();
          } else {
            real.handle(call);
          }
        });
  }

  static void readStale(Seam seam) {
    Function<byte[], byte @Nullable []> previous = rememberPreviousValues(seam);
    seam.sometimes(
        GET,
        (call, real) -> {
          byte[] old = previous.apply(call.bytes(1));
          send(call, old != null ? old : capture(call, real));
        });
  }

  static void tearReads(Seam seam) {
    Function<byte[], byte @Nullable []> previous = rememberPreviousValues(seam);
    seam.sometimes(
        List.of("mget"),
        (call, _) -> {
          call.reply().array(call.count() - 1L);
          for (int i = 1; i < call.count(); i++) {
            byte[] old = i == 1 ? previous.apply(call.bytes(i)) : null;
            send(call, old != null ? old : seam.run(call, "GET", call.bytes(i)));
          }
        });
  }

  static void forkLists(Seam seam) {
    seam.sometimes(
        List.of("lrange"),
        (call, real) -> {
          byte[] bytes = capture(call, real);
          ReplyReader reply = new ReplyReader().wrap(bytes, 0, bytes.length);
          List<byte[]> elements = new ArrayList<>();
          while (reply.hasNext()) {
            elements.add(reply.next().copyContent());
          }
          if (elements.size() > 1) {
            Collections.swap(elements, elements.size() - 2, elements.size() - 1);
          }
          call.reply().array(elements.size());
          elements.forEach(call.reply()::bulk);
        });
  }

  static void swapBetweenCallers(Seam seam) {
    RespWriter last = new RespWriter();
    seam.around(
        GET,
        (call, real) -> {
          byte[] own = capture(call, real);
          send(call, last.size() > 0 && seam.strikes() ? last.toByteArray() : own);
          last.clear();
          last.raw(own);
        });
  }

  static void reorderPipelines(Seam seam) {
    RespWriter last = new RespWriter();
    seam.around(
        List.of("get", "incr", "incrby"),
        (call, real) -> {
          byte[] own = capture(call, real);
          RespWriter out = call.reply().writer();
          int from = out.size() - last.size();
          boolean followsLast =
              from >= 0
                  && Arrays.equals(out.buffer(), from, out.size(), last.buffer(), 0, last.size());
          if (followsLast && isFromAConnection(call) && seam.strikes()) {
            out.truncate(from);
            out.raw(own).raw(last.toByteArray());
          } else {
            out.raw(own);
          }
          last.clear();
          last.raw(own);
        });
  }

  static void withhold(Seam seam) {
    Map<Client, byte[]> withheld = new HashMap<>();
    seam.server().clients().onDisconnect(withheld::remove);
    seam.around(
        List.of(),
        (call, real) -> {
          byte[] earlier = withheld.remove(call.client());
          if (earlier != null) {
            send(call, earlier);
          }
          if (call.is(0, "set") && isFromAConnection(call) && seam.strikes()) {
            withheld.put(call.client(), capture(call, real));
          } else {
            real.handle(call);
          }
        });
  }

  static void denyMoves(Seam seam) {
    seam.sometimes(
        List.of("blmove"),
        (call, real) -> {
          if (capture(call, real).length > 0) {
            call.reply().nullArray();
          }
        });
  }

  static void corrupt(Seam seam) {
    seam.sometimes(
        GET,
        (call, real) -> {
          byte[] bytes = capture(call, real);
          ReplyReader value = new ReplyReader().wrap(bytes, 0, bytes.length);
          if (value.length() > 0) {
            bytes[value.offset() + value.length() / 2] ^= 1;
          }
          send(call, bytes);
        });
  }

  static void endScansEarly(Seam seam) {
    seam.sometimes(
        List.of("hscan", "sscan", "zscan"),
        (call, _) -> {
          call.reply().array(2);
          call.reply().bulk(0);
          call.reply().array(0);
        });
  }

  /** Gives, by key, what GET would have replied before the last write. */
  private static Function<byte[], byte @Nullable []> rememberPreviousValues(Seam seam) {
    Map<ByteBuffer, byte[]> previous = new HashMap<>();
    seam.around(
        STRING_WRITES,
        (call, real) -> {
          if (previous.size() >= MAX_REMEMBERED_KEYS) {
            previous.clear();
          }
          previous.put(ByteBuffer.wrap(call.bytes(1)), seam.run(call, "GET", call.bytes(1)));
          real.handle(call);
        });
    return key -> previous.get(ByteBuffer.wrap(key));
  }

  /** Not from a script, nor inside a transaction. */
  private static boolean isFromAConnection(Call call) {
    return call.client().mayBlock();
  }
}

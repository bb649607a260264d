package io.redquake.server.command.collection;

import static java.util.Objects.requireNonNull;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.command.ScanRequest;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.number.Doubles;
import io.redquake.server.store.Container;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.HashValue;
import io.redquake.server.store.SetValue;
import io.redquake.server.store.SortedSetValue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiPredicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What hashes, sets and sorted sets do alike: count, remove, list, scan and pick at random. */
final class Elements {
  /** More would not fit in a reply, however short they are. */
  private static final long MAX_REPEATED_PICKS = Integer.MAX_VALUE / "$0\r\n\r\n".length();

  private Elements() {}

  static void count(Call call, Class<? extends Container> type) {
    Container container = call.read(1, type);
    call.reply().integer(container == null ? 0 : container.size());
  }

  /** HDEL, SREM and ZREM, whose events bear their names. */
  static <V extends Container> void remove(
      Call call, Class<V> type, EventClass kind, BiPredicate<V, Slice> removal) {
    V container = call.write(1, type);
    int removed = 0;
    for (int i = 2; container != null && i < call.count(); i++) {
      removed += removal.test(container, call.arg(i)) ? 1 : 0;
    }
    if (container != null && removed > 0) {
      call.db().changed(call.arg(1), container, kind, call.command().name(), removed);
    }
    call.reply().integer(removed);
  }

  /** The header for so many elements, each perhaps with its value or score. */
  static void beginPairs(Reply reply, long count, boolean paired) {
    reply.array(paired && !reply.isResp3() ? 2 * count : count);
  }

  static void replyScored(Reply reply, Slice member, double score, boolean withScore) {
    if (withScore && reply.isResp3()) {
      reply.array(2);
    }
    reply.bulk(member);
    if (withScore) {
      reply.number(score);
    }
  }

  static void replyAsSet(Reply reply, Container container) {
    reply.set(container.size());
    for (Cursor member = container.cursor(); member.next(); ) {
      reply.bulk(member.element());
    }
  }

  /** HSCAN, SSCAN and ZSCAN. A cursor is the number of elements that are still to come. */
  static void scan(Call call, Class<? extends Container> type) {
    long cursor = ScanRequest.cursor(call, 2);
    Container container = call.read(1, type);
    Reply reply = call.reply();
    reply.array(2);
    if (container == null) {
      reply.bulk(0);
      reply.array(0);
      return;
    }
    ScanRequest request = ScanRequest.parse(call, 3, false);
    boolean whole = container.isCompact();
    int to = whole || cursor <= 0 || cursor > container.size() ? container.size() : (int) cursor;
    int from = whole ? 0 : Math.max(0, to - request.count());
    reply.bulk(from);
    int mark = reply.begin();
    long matches = 0;
    Cursor at = container.scanCursor();
    for (int index = from; index < to; index++) {
      Slice element = at.moveTo(index).element();
      if (request.matches(element.bytes(), element.offset(), element.length())) {
        matches++;
        reply.bulk(element);
        if (container instanceof HashValue) {
          reply.bulk(at.value());
        } else if (container instanceof SortedSetValue) {
          // Redis 7.2 spells the scores of its two encodings differently here.
          reply.bulk(whole ? Doubles.toBytes(at.score()) : Doubles.toDigits(at.score(), 17));
        }
      }
    }
    reply.endArray(mark, container instanceof SetValue ? matches : 2 * matches);
  }

  /** HRANDFIELD, ZRANDMEMBER and SRANDMEMBER, which has no word that asks for pairs. */
  static void pick(Call call, Class<? extends Container> type, @Nullable String pairWord) {
    if (call.count() == 2) {
      Container container = call.read(1, type);
      if (container == null) {
        call.reply().nullBulk();
      } else {
        call.reply().bulk(container.scanCursor().moveTo(anyIndex(container)).element());
      }
      return;
    }
    boolean paired = call.count() > 3;
    if (paired && pairWord == null) {
      throw CommandException.syntax();
    }
    long count = call.longBetween(2, -Long.MAX_VALUE, Long.MAX_VALUE);
    if (call.count() > 4 || (paired && !call.is(3, requireNonNull(pairWord)))) {
      throw CommandException.syntax();
    }
    if (paired && Math.abs(count) > Long.MAX_VALUE / 2) {
      throw outOfRange();
    }
    Container container = call.read(1, type);
    if (container == null) {
      call.reply().array(0);
    } else {
      pickMany(call.reply(), container, count, paired);
    }
  }

  /** A negative count allows repeats. */
  private static void pickMany(Reply reply, Container container, long count, boolean paired) {
    if (count < -MAX_REPEATED_PICKS) {
      throw outOfRange();
    }
    int picks = (int) (count < 0 ? -count : Math.min(count, container.size()));
    int[] distinct = distinctIndexes(count < 0 ? 0 : picks, container.size());
    beginPairs(reply, picks, paired);
    Cursor at = container.scanCursor();
    for (int i = 0; i < picks; i++) {
      at.moveTo(count < 0 ? anyIndex(container) : distinct[i]);
      if (paired && container instanceof HashValue) {
        if (reply.isResp3()) {
          reply.array(2);
        }
        reply.bulk(at.element());
        reply.bulk(at.value());
      } else {
        replyScored(reply, at.element(), at.score(), paired);
      }
    }
  }

  static int anyIndex(Container container) {
    return ThreadLocalRandom.current().nextInt(container.size());
  }

  /** So many of the indexes below {@code size}, in rising order; every choice is as likely. */
  static int[] distinctIndexes(int count, int size) {
    RandomGenerator random = ThreadLocalRandom.current();
    if (count < size / 32) {
      return random.ints(0, size).distinct().limit(count).sorted().toArray();
    }
    int[] chosen = new int[count];
    for (int index = 0, taken = 0; taken < count; index++) {
      if (random.nextInt(size - index) < count - taken) {
        chosen[taken++] = index;
      }
    }
    return chosen;
  }

  private static CommandException outOfRange() {
    return new CommandException("ERR value is out of range");
  }
}

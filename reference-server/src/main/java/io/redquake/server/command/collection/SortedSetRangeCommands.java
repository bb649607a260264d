package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.command.collection.Interval.Kind;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.SortedSetValue;
import org.jspecify.annotations.Nullable;

/** The commands that read, count, store or remove a range of a sorted set. */
final class SortedSetRangeCommands {
  /** A range with the options of ZRANGE. */
  private record Query(
      Interval interval, boolean backwards, boolean withScores, long offset, long limit) {
    /** What the command's name has decided, no option may: null and false leave both open. */
    static Query parse(Call call, int key, @Nullable Kind named, boolean namedBackwards) {
      Kind kind = named;
      boolean backwards = namedBackwards;
      boolean withScores = false;
      long offset = 0;
      long limit = -1;
      for (int i = key + 3; i < call.count(); i++) {
        if (key == 1 && call.is(i, "withscores")) {
          withScores = true;
        } else if (call.is(i, "limit") && i + 2 < call.count()) {
          offset = call.longAt(++i);
          limit = call.longAt(++i);
        } else if (named == null && !backwards && call.is(i, "rev")) {
          backwards = true;
        } else if (kind == null && (call.is(i, "byscore") || call.is(i, "bylex"))) {
          kind = call.is(i, "byscore") ? Kind.SCORE : Kind.LEX;
        } else {
          throw CommandException.syntax();
        }
      }
      kind = kind == null ? Kind.RANK : kind;
      if (kind == Kind.RANK && limit != -1) {
        throw new CommandException(
            "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
      }
      if (kind == Kind.LEX && withScores) {
        throw new CommandException(
            "ERR syntax error, WITHSCORES not supported in combination with BYLEX");
      }
      Interval interval = Interval.parse(call, key + 1, kind, backwards);
      return new Query(interval, backwards, withScores, kind == Kind.RANK ? 0 : offset, limit);
    }

    Span ranks(SortedSetValue set) {
      return interval.ranks(set).limit(offset, limit, backwards);
    }
  }

  private final EncodingLimits limits;

  SortedSetRangeCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    family.add("zrange", -4, READONLY, call -> range(call, null, false)).key();
    family.add("zrevrange", -4, READONLY, call -> range(call, Kind.RANK, true)).key();
    family.add("zrangebyscore", -4, READONLY, call -> range(call, Kind.SCORE, false)).key();
    family.add("zrevrangebyscore", -4, READONLY, call -> range(call, Kind.SCORE, true)).key();
    family.add("zrangebylex", -4, READONLY, call -> range(call, Kind.LEX, false)).key();
    family.add("zrevrangebylex", -4, READONLY, call -> range(call, Kind.LEX, true)).key();
    family.add("zrangestore", -5, WRITE | DENY_OOM, this::zrangestore).keys(1, 2, 1);
    family.add("zcount", 4, READONLY | FAST, call -> count(call, Kind.SCORE)).key();
    family.add("zlexcount", 4, READONLY | FAST, call -> count(call, Kind.LEX)).key();
    family.add("zremrangebyrank", 4, WRITE, call -> remove(call, Kind.RANK)).key();
    family.add("zremrangebyscore", 4, WRITE, call -> remove(call, Kind.SCORE)).key();
    family.add("zremrangebylex", 4, WRITE, call -> remove(call, Kind.LEX)).key();
  }

  private static void range(Call call, @Nullable Kind kind, boolean backwards) {
    Query query = Query.parse(call, 1, kind, backwards);
    SortedSetValue set = call.read(1, SortedSetValue.class);
    Reply reply = call.reply();
    if (set == null) {
      reply.array(0);
      return;
    }
    Span span = query.ranks(set);
    Elements.beginPairs(reply, span.count(), query.withScores());
    Cursor at = set.cursor();
    at.prefetch(span.from(), span.count());
    for (int n = 0; n < span.count(); n++) {
      at.moveTo(span.index(n, query.backwards()));
      Elements.replyScored(reply, at.element(), at.score(), query.withScores());
    }
  }

  private void zrangestore(Call call) {
    Query query = Query.parse(call, 2, null, false);
    SortedSetValue source = call.read(2, SortedSetValue.class);
    SortedSetValue result = new SortedSetValue();
    if (source != null) {
      Span span = query.ranks(source);
      result.expect(query.interval() instanceof Interval.ByRank ? span.count() : 0, limits);
      Cursor at = source.cursor();
      for (int n = 0; n < span.count(); n++) {
        at.moveTo(span.index(n, query.backwards()));
        result.add(at.element(), at.score(), limits);
      }
    }
    SortedSetCommands.changed(call, 1, result, "zrangestore", 1);
    call.reply().integer(result.size());
  }

  private static void count(Call call, Kind kind) {
    Interval interval = Interval.parse(call, 2, kind, false);
    SortedSetValue set = call.read(1, SortedSetValue.class);
    call.reply().integer(set == null ? 0 : interval.ranks(set).count());
  }

  private static void remove(Call call, Kind kind) {
    Interval interval = Interval.parse(call, 2, kind, false);
    SortedSetValue set = call.write(1, SortedSetValue.class);
    Span span = set == null ? Span.EMPTY : interval.ranks(set);
    if (set != null && span.count() > 0) {
      set.removeRanks(span.from(), span.count());
      SortedSetCommands.changed(call, 1, set, call.command().name(), span.count());
    }
    call.reply().integer(span.count());
  }
}

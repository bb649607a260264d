package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.SortedSetValue;
import java.util.List;

/** The commands that add, remove and look up single members of sorted sets. */
final class SortedSetCommands {
  private static final Class<SortedSetValue> TYPE = SortedSetValue.class;

  /** The options of ZADD, by bit. */
  private static final List<String> OPTIONS = List.of("nx", "xx", "gt", "lt", "ch", "incr");

  private static final int NX = 1;
  private static final int XX = 1 << 1;
  private static final int GT = 1 << 2;
  private static final int LT = 1 << 3;
  private static final int CH = 1 << 4;
  private static final int INCR = 1 << 5;

  private final EncodingLimits limits;

  SortedSetCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    family.add("zadd", -4, WRITE | DENY_OOM | FAST, call -> add(call, 0)).key();
    family.add("zincrby", 4, WRITE | DENY_OOM | FAST, call -> add(call, INCR)).key();
    family
        .add(
            "zrem",
            -3,
            WRITE | FAST,
            call -> Elements.remove(call, TYPE, EventClass.ZSET, SortedSetValue::remove))
        .key();
    family.add("zcard", 2, READONLY | FAST, call -> Elements.count(call, TYPE)).key();
    family.add("zscore", 3, READONLY | FAST, SortedSetCommands::replyScores).key();
    family.add("zmscore", -3, READONLY | FAST, SortedSetCommands::zmscore).key();
    family.add("zrank", -3, READONLY | FAST, call -> rank(call, false)).key();
    family.add("zrevrank", -3, READONLY | FAST, call -> rank(call, true)).key();
    family.add("zscan", -3, READONLY, call -> Elements.scan(call, TYPE)).key();
    family.add("zrandmember", -2, READONLY, call -> Elements.pick(call, TYPE, "withscores")).key();
  }

  private void add(Call call, int impliedOptions) {
    int options = impliedOptions;
    int first = 2;
    for (int option; first < call.count() && (option = optionAt(call, first)) != 0; first++) {
      options |= option;
    }
    double[] scores = new double[checkedPairs(call.count() - first, options)];
    for (int pair = 0; pair < scores.length; pair++) {
      scores[pair] = call.doubleAt(first + 2 * pair);
    }
    SortedSetValue set = call.write(1, TYPE);
    if (set == null) {
      set = new SortedSetValue();
    }
    set.expect(scores.length, limits);
    int added = 0;
    int updated = 0;
    double result = Double.NaN;
    for (int pair = 0; pair < scores.length; pair++) {
      Slice member = call.arg(first + 2 * pair + 1);
      int index = set.find(member);
      if (index >= 0) {
        result = newScore(set.score(index), scores[pair], options);
        updated += !Double.isNaN(result) && set.setScore(index, result) ? 1 : 0;
      } else if ((options & XX) == 0) {
        result = scores[pair];
        set.add(member, result, limits);
        added++;
      }
    }
    changed(call, 1, set, (options & INCR) != 0 ? "zincr" : "zadd", added + updated);
    if ((options & INCR) == 0) {
      call.reply().integer((options & CH) != 0 ? added + updated : added);
    } else if (Double.isNaN(result)) {
      call.reply().nullBulk();
    } else {
      call.reply().number(result);
    }
  }

  private static int optionAt(Call call, int index) {
    if (call.length(index) < 2 || call.arg(index).at(0) <= '9') {
      return 0;
    }
    for (int bit = 0; bit < OPTIONS.size(); bit++) {
      if (call.is(index, OPTIONS.get(bit))) {
        return 1 << bit;
      }
    }
    return 0;
  }

  private static int checkedPairs(int words, int options) {
    if (words == 0 || words % 2 != 0) {
      throw CommandException.syntax();
    }
    if (Integer.bitCount(options & (NX | XX)) > 1) {
      throw new CommandException("ERR XX and NX options at the same time are not compatible");
    }
    if (Integer.bitCount(options & (NX | GT | LT)) > 1) {
      throw new CommandException(
          "ERR GT, LT, and/or NX options at the same time are not compatible");
    }
    if ((options & INCR) != 0 && words > 2) {
      throw new CommandException("ERR INCR option supports a single increment-element pair");
    }
    return words / 2;
  }

  /** NaN if the options leave the member alone. */
  private static double newScore(double current, double given, int options) {
    if ((options & NX) != 0) {
      return Double.NaN;
    }
    double score = (options & INCR) != 0 ? current + given : given;
    if (Double.isNaN(score)) {
      throw new CommandException("ERR resulting score is not a number (NaN)");
    }
    boolean refused =
        ((options & GT) != 0 && score <= current) || ((options & LT) != 0 && score >= current);
    return refused ? Double.NaN : score;
  }

  private static void zmscore(Call call) {
    call.reply().array(call.count() - 2L);
    replyScores(call);
  }

  private static void replyScores(Call call) {
    SortedSetValue set = call.read(1, TYPE);
    for (int i = 2; i < call.count(); i++) {
      int index = set == null ? -1 : set.find(call.arg(i));
      if (set == null || index < 0) {
        call.reply().nullBulk();
      } else {
        call.reply().number(set.score(index));
      }
    }
  }

  private static void rank(Call call, boolean fromTop) {
    if (call.count() > 4) {
      throw call.wrongArity();
    }
    boolean withScore = call.count() == 4;
    if (withScore && !call.is(3, "withscore")) {
      throw CommandException.syntax();
    }
    SortedSetValue set = call.read(1, TYPE);
    int index = set == null ? -1 : set.find(call.arg(2));
    Reply reply = call.reply();
    if (set == null || index < 0) {
      if (withScore) {
        reply.nullArray();
      } else {
        reply.nullBulk();
      }
      return;
    }
    if (withScore) {
      reply.array(2);
    }
    reply.integer(fromTop ? set.size() - 1L - set.rank(index) : set.rank(index));
    if (withScore) {
      reply.number(set.score(index));
    }
  }

  static void changed(Call call, int key, SortedSetValue set, String event, int changes) {
    if (changes > 0) {
      call.db().changed(call.arg(key), set, EventClass.ZSET, event, changes);
    }
  }
}

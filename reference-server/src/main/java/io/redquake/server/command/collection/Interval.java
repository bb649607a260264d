package io.redquake.server.command.collection;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.number.Doubles;
import io.redquake.server.store.SortedSetValue;

/** The two ends of a range of a sorted set, as a command gives them. */
sealed interface Interval {
  enum Kind {
    RANK,
    SCORE,
    LEX
  }

  /** The ranks that it covers. */
  Span ranks(SortedSetValue set);

  /** Ends by score or by bytes then come highest first, and ranks count from the top. */
  static Interval parse(Call call, int first, Kind kind, boolean backwards) {
    Slice min = call.arg(backwards ? first + 1 : first);
    Slice max = call.arg(backwards ? first : first + 1);
    return switch (kind) {
      case RANK -> new ByRank(call.longAt(first), call.longAt(first + 1), backwards);
      case SCORE -> new ByScore(score(min), isOpen(min), score(max), isOpen(max));
      case LEX -> new ByBytes(checkedBound(min), checkedBound(max));
    };
  }

  record ByRank(long start, long stop, boolean fromTop) implements Interval {
    @Override
    public Span ranks(SortedSetValue set) {
      Span span = Span.ofIndexes(start, stop, set.size());
      return fromTop ? new Span(set.size() - span.from() - span.count(), span.count()) : span;
    }
  }

  record ByScore(double min, boolean minOpen, double max, boolean maxOpen) implements Interval {
    @Override
    public Span ranks(SortedSetValue set) {
      return Span.between(set.countBelow(min, minOpen), set.countBelow(max, !maxOpen));
    }
  }

  record ByBytes(Slice min, Slice max) implements Interval {
    @Override
    public Span ranks(SortedSetValue set) {
      return Span.between(countBelow(set, min, isOpen(min)), countBelow(set, max, !isOpen(max)));
    }

    private static int countBelow(SortedSetValue set, Slice bound, boolean orEqual) {
      return switch (bound.at(0)) {
        case '-' -> 0;
        case '+' -> set.size();
        default ->
            set.countBelow(
                Slice.of(bound.bytes(), bound.offset() + 1, bound.length() - 1), orEqual);
      };
    }
  }

  private static boolean isOpen(Slice bound) {
    return bound.length() > 0 && bound.at(0) == '(';
  }

  private static double score(Slice bound) {
    int skipped = isOpen(bound) ? 1 : 0;
    double score =
        Doubles.parseLeniently(bound.bytes(), bound.offset() + skipped, bound.length() - skipped);
    if (Double.isNaN(score)) {
      throw new CommandException("ERR min or max is not a float");
    }
    return score;
  }

  private static Slice checkedBound(Slice bound) {
    if (bound.is("-")
        || bound.is("+")
        || isOpen(bound)
        || (bound.length() > 0 && bound.at(0) == '[')) {
      return bound;
    }
    throw new CommandException("ERR min or max not valid string range item");
  }
}

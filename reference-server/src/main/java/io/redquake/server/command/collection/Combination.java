package io.redquake.server.command.collection;

import io.redquake.server.base.Slice;
import io.redquake.server.store.Container;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.SetValue;
import io.redquake.server.store.SortedSetValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A union, intersection or difference of sorted sets and sets, whose members all score 1. */
final class Combination {
  enum Operation {
    UNION,
    INTERSECTION,
    DIFFERENCE
  }

  enum Aggregate {
    SUM,
    MIN,
    MAX;

    /** Not {@link Math#min}, which differs from Redis on NaN and on the sign of zero. */
    double apply(double total, double score) {
      return switch (this) {
        case SUM -> zeroIfNaN(total + score);
        case MIN -> score < total ? score : total;
        case MAX -> score > total ? score : total;
      };
    }
  }

  static final class Source {
    final Container members;
    double weight = 1;

    Source(Container members) {
      this.members = members;
    }

    /** NaN if the member is absent. */
    private double scoreOf(Slice member) {
      if (members instanceof SortedSetValue set) {
        int index = set.find(member);
        return index < 0 ? Double.NaN : set.score(index);
      }
      return ((SetValue) members).contains(member) ? 1 : Double.NaN;
    }
  }

  static final class Scored {
    /** Adding zero makes -0 and 0 sort as equals. */
    static final Comparator<Scored> ORDER =
        Comparator.<Scored>comparingDouble(scored -> scored.score + 0.0)
            .thenComparing(scored -> scored.member);

    final Slice member;
    double score;

    Scored(Slice member, double score) {
      this.member = member.copy();
      this.score = score;
    }
  }

  final List<Source> sources = new ArrayList<>();
  Aggregate aggregate = Aggregate.SUM;

  /** An intersection stops at so many members. */
  long limit = Long.MAX_VALUE;

  /** The result, in no order. */
  List<Scored> compute(Operation operation) {
    if (operation != Operation.DIFFERENCE) {
      // Redis's order, on which the rounding of a sum depends.
      sources.sort(Comparator.comparingInt(source -> source.members.size()));
    }
    return switch (operation) {
      case UNION -> union();
      case INTERSECTION -> intersection();
      case DIFFERENCE -> difference();
    };
  }

  private List<Scored> union() {
    Map<Slice, Scored> result = LinkedHashMap.newLinkedHashMap(sources.getLast().members.size());
    for (Source source : sources) {
      for (Cursor at = source.members.cursor(); at.next(); ) {
        double score = zeroIfNaN(source.weight * at.score());
        Scored known = result.get(at.element());
        if (known == null) {
          Scored added = new Scored(at.element(), score);
          result.put(added.member, added);
        } else {
          known.score = aggregate.apply(known.score, score);
        }
      }
    }
    return new ArrayList<>(result.values());
  }

  private List<Scored> intersection() {
    List<Scored> result = new ArrayList<>();
    Source first = sources.getFirst();
    for (Cursor at = first.members.cursor(); result.size() < limit && at.next(); ) {
      double total = zeroIfNaN(first.weight * at.score());
      for (int i = 1; i < sources.size() && !Double.isNaN(total); i++) {
        double score = sources.get(i).scoreOf(at.element());
        total = Double.isNaN(score) ? score : aggregate.apply(total, score * sources.get(i).weight);
      }
      if (!Double.isNaN(total)) {
        result.add(new Scored(at.element(), total));
      }
    }
    return result;
  }

  private List<Scored> difference() {
    List<Container> sets = sources.stream().map(source -> source.members).toList();
    List<Source> others = sources.subList(1, sources.size());
    Predicate<Slice> excluded =
        member -> others.stream().anyMatch(other -> !Double.isNaN(other.scoreOf(member)));
    if (SetAlgebraCommands.isCheaperToSubtract(sets)) {
      Set<Slice> all = new HashSet<>();
      for (Source other : others) {
        for (Cursor at = other.members.cursor(); at.next(); ) {
          all.add(at.element().copy());
        }
      }
      excluded = all::contains;
    }
    List<Scored> result = new ArrayList<>();
    for (Cursor at = sets.getFirst().cursor(); at.next(); ) {
      if (!excluded.test(at.element())) {
        result.add(new Scored(at.element(), at.score()));
      }
    }
    return result;
  }

  private static double zeroIfNaN(double score) {
    return Double.isNaN(score) ? 0 : score;
  }
}

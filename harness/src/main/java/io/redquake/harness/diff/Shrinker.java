package io.redquake.harness.diff;

import io.redquake.protocol.differential.Request;
import io.redquake.protocol.differential.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Cuts a sequence down to a few commands that still show a difference in its last step. */
final class Shrinker {
  /** Each try runs the sequence on both servers. */
  private static final int MAX_TRIES = 400;

  /** Alone, these would block, leave a transaction open, or be answered by chance. */
  private static final Pattern NEEDS_ITS_STEP =
      Pattern.compile("B[LRZ].*|MULTI|EXEC|DISCARD|WATCH|SPOP|SORT.*");

  /** After the key, these take elements only, singly or in pairs. */
  private static final Set<String> TAKES_ELEMENTS =
      Set.of("HSET", "HDEL", "LPUSH", "RPUSH", "SADD", "SREM", "ZADD", "ZREM");

  private static final int WORDS_BEFORE_ELEMENTS = 2;

  private final Predicate<List<Step>> showsDifference;
  private List<Step> best;
  private int tries;

  private Shrinker(List<Step> steps, Predicate<List<Step>> showsDifference) {
    this.best = steps;
    this.showsDifference = showsDifference;
  }

  static List<Step> shrink(List<Step> steps, Predicate<List<Step>> showsDifference) {
    Shrinker shrinker = new Shrinker(steps, showsDifference);
    int before;
    do {
      before = shrinker.words();
      shrinker.dropSteps();
      for (int index = 0; index < shrinker.best.size(); index++) {
        shrinker.unwrap(index);
        shrinker.dropElements(index);
      }
    } while (shrinker.words() < before);
    return shrinker.best;
  }

  private void dropSteps() {
    for (int span = best.size() - 1; span > 0; span /= 2) {
      for (int from = 0; from < best.size() - 1; ) {
        if (!adopt(without(best, from, Math.min(from + span, best.size() - 1)))) {
          from += span;
        }
      }
    }
  }

  /** Takes one command out of a step of several, or else leaves out what it can. */
  private void unwrap(int index) {
    List<Request> requests = best.get(index).requests();
    for (int at = requests.size() - 1; requests.size() > 1 && at >= 0; at--) {
      if (standsAlone(requests.get(at)) && adopt(index, List.of(requests.get(at)))) {
        return;
      }
    }
    // Elsewhere, the other commands keep the special one in check, or clean up for later steps.
    String mayShrink = index == best.size() - 1 ? "MULTI|SORT.*" : "MULTI";
    if (requests.stream().anyMatch(request -> request.name().matches(mayShrink))
        && requests.stream().noneMatch(request -> request.name().equals("SPOP"))) {
      for (int at = requests.size() - 1; at >= 0; at--) {
        if (standsAlone(requests.get(at))) {
          adopt(index, without(best.get(index).requests(), at, at + 1));
        }
      }
    }
  }

  private void dropElements(int index) {
    List<Request> requests = best.get(index).requests();
    if (requests.size() > 1 || !TAKES_ELEMENTS.contains(requests.getFirst().name())) {
      return;
    }
    List<String> words = requests.getFirst().arguments();
    for (int span = Integer.highestOneBit(words.size()); span > 0; span /= 2) {
      for (int from = WORDS_BEFORE_ELEMENTS; from + span <= words.size(); ) {
        List<String> fewer = without(words, from, from + span);
        if (fewer.size() > WORDS_BEFORE_ELEMENTS && adopt(index, List.of(new Request(fewer)))) {
          words = fewer;
        } else {
          from += span;
        }
      }
    }
  }

  private static boolean standsAlone(Request request) {
    return !NEEDS_ITS_STEP.matcher(request.name()).matches();
  }

  private boolean adopt(int index, List<Request> requests) {
    List<Step> steps = new ArrayList<>(best);
    steps.set(index, new Step(requests));
    return adopt(steps);
  }

  private boolean adopt(List<Step> steps) {
    boolean adopted = tries++ < MAX_TRIES && showsDifference.test(steps);
    if (adopted) {
      best = steps;
    }
    return adopted;
  }

  private int words() {
    return best.stream()
        .flatMap(step -> step.requests().stream())
        .mapToInt(request -> request.arguments().size())
        .sum();
  }

  private static <T> List<T> without(List<T> list, int from, int to) {
    List<T> rest = new ArrayList<>(list);
    rest.subList(from, to).clear();
    return rest;
  }
}

package io.redquake.server.store;

import io.redquake.server.config.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/** Seeded elements and limits for the tests that compare a collection with a plain model. */
final class Samples {
  final SplittableRandom random;
  final EncodingLimits limits = new EncodingLimits(new Config());

  /** How many different members there are: from a handful to enough for several tree levels. */
  final int variety;

  Samples(long seed) {
    random = new SplittableRandom(seed);
    variety = List.of(5, 100, 1_500, 12_000).get(random.nextInt(4));
    limits.listMaxListpackSize.set(List.of(-2, -1, 1, 3, 40).get(random.nextInt(5)));
  }

  int steps() {
    return 300 + 3 * variety;
  }

  /** True mostly in the first half of the steps, so that a collection grows and then shrinks. */
  boolean grows(int step) {
    return random.nextInt(10) < (step < steps() / 2 ? 9 : 1);
  }

  String member() {
    int number = random.nextInt(variety);
    return number == 0 ? "" : "\u00ff".repeat(number % 20) + number;
  }

  String value() {
    int bound = random.nextInt(500) == 0 ? 20_000 : 12;
    return String.valueOf((char) random.nextInt(4)).repeat(random.nextInt(bound));
  }

  static List<String> read(Cursor cursor, Function<Cursor, String> show) {
    List<String> elements = new ArrayList<>();
    while (cursor.next()) {
      elements.add(show.apply(cursor));
    }
    return elements;
  }

  static List<String> read(Cursor cursor) {
    return read(cursor, at -> at.element().toString());
  }
}

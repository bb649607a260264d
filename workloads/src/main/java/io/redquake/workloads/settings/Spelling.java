package io.redquake.workloads.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Helps with a name that is not one of the valid ones. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 64;

  private Spelling() {}

  /** Such as {@code unknown key 'rte'; did you mean 'rate'? Valid: rate, pipeline}. */
  public static String unknown(String what, String name, Collection<String> valid) {
    String hint =
        valid.stream()
            .min(Comparator.comparingInt(candidate -> distance(name, candidate)))
            .map(nearest ->
                (isClose(name, nearest) ? "; did you mean '%s'?" : "; the nearest is '%s'.")
                        .formatted(nearest)
                    + " Valid: "
                    + String.join(", ", valid))
            .orElse("");
    return "unknown " + what + " '" + name + "'" + hint;
  }

  static boolean isClose(String name, String valid) {
    return distance(name, valid) <= Math.max(1, valid.length() / 3);
  }

  private static int distance(String name, String valid) {
    String start = name.substring(0, Math.min(name.length(), LONGEST_COMPARED));
    return new DamerauLevenshteinDistance().apply(start.toLowerCase(Locale.ROOT), valid);
  }
}

package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckResult.Witness;
import java.util.List;
import java.util.Locale;

/**
 * Why a history is wrong.
 *
 * @param sentence without a capital or a full stop
 */
public record Proof(String sentence, List<Witness> witness) {
  public Proof(String sentence, Witness... witness) {
    this(sentence, List.of(witness));
  }

  /** A duration for a sentence, such as {@code 1.25 s}. */
  public static String time(long nanos) {
    return nanos >= 1_000_000_000
        ? String.format(Locale.ROOT, "%.2f s", nanos / 1e9)
        : String.format(Locale.ROOT, "%.2f ms", nanos / 1e6);
  }
}

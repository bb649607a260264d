package io.redquake.harness.fault;

import io.redquake.workloads.settings.Units;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;

/** Figures as evidence states them. */
final class Words {
  private Words() {}

  static String percent(double share) {
    return BigDecimal.valueOf(share).movePointRight(2).stripTrailingZeros().toPlainString() + "%";
  }

  static String millis(long nanos) {
    return String.format(Locale.ROOT, nanos < 10_000_000 ? "%.2f ms" : "%,.0f ms", nanos / 1e6);
  }

  /** Such as {@code " for 3s"}, or empty for no length. */
  static String lasting(Duration length) {
    return length.isZero() ? "" : " for " + Units.print(length);
  }
}

package io.redquake.harness.scenario;

import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.Locale;

/** A stretch of time within which writes may be lost, or reads be old. */
public record Allowance(long nanos) {
  static final Allowance NONE = new Allowance(0);
  static final Allowance ANY = new Allowance(Long.MAX_VALUE);

  static final Type<Allowance> TYPE =
      Type.of("none, any, or a window such as 1s", Allowance::parse, Allowance::toString);

  private static Allowance parse(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "none" -> NONE;
      case "any" -> ANY;
      default -> new Allowance(Units.duration(text).toNanos());
    };
  }

  @Override
  public String toString() {
    if (equals(NONE)) {
      return "none";
    }
    return equals(ANY) ? "any" : Units.print(Duration.ofNanos(nanos));
  }
}

package io.redquake.harness.scenario;

import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.Locale;

/** The value of {@code expect.lost-writes}. */
public record LostWrites(long windowNanos) {
  static final LostWrites NONE = new LostWrites(0);
  private static final LostWrites ANY = new LostWrites(Long.MAX_VALUE);

  static final Type<LostWrites> TYPE =
      Type.of("none, any, or a window such as 1s", LostWrites::parse, LostWrites::toString);

  private static LostWrites parse(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "none" -> NONE;
      case "any" -> ANY;
      default -> new LostWrites(Units.duration(text).toNanos());
    };
  }

  @Override
  public String toString() {
    if (equals(NONE)) {
      return "none";
    }
    return equals(ANY) ? "any" : Units.print(Duration.ofNanos(windowNanos));
  }
}

package io.redquake.workloads.replay;

import io.redquake.workloads.replay.CapturedKeys.Places;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Which words of a command a key prefix must go on, and whether that is enough to confine it. */
record Reach(CapturedKeys keys) {
  /** Any other command without a key may reach beyond the run's own. */
  private static final Set<String> HARMLESS_WITHOUT_KEYS =
      Set.of("PING", "ECHO", "TIME", "DBSIZE", "SCAN", "RANDOMKEY", "PUBSUB");

  /** The places of keys, and of the channels and patterns that need the prefix as keys do. */
  BitSet namedBy(Logged command) {
    BitSet places = (BitSet) keys.placesIn(command).clone();
    int size = command.words().size();
    if (command.name().endsWith("PUBLISH") && size > 1) {
      places.set(1);
    }
    for (int place = 3; command.name().startsWith("SORT") && place < size; place++) {
      if (Set.of("BY", "GET").contains(command.keyword(place - 1))
          && command.words().get(place).contains("*")) {
        places.set(place);
      }
    }
    return places;
  }

  /** Whether it may touch what is not the run's even with the prefix on its {@code places}. */
  static boolean isFar(Logged command, BitSet places) {
    String name = command.name();
    return (places.isEmpty() && !command.callsScript() && !HARMLESS_WITHOUT_KEYS.contains(name))
        || name.equals("MOVE")
        || (name.equals("COPY")
            && command.words().stream().skip(3).anyMatch("DB"::equalsIgnoreCase));
  }

  /** The places that confine every use of a command; empty if that depends on its arguments. */
  Optional<Places> alwaysConfining(String name) {
    if (HARMLESS_WITHOUT_KEYS.contains(name)) {
      return Optional.of(new Places(1, 0, 1));
    }
    if (name.endsWith("PUBLISH")) {
      return Optional.of(new Places(1, 1, 1));
    }
    boolean never =
        name.equals("MOVE")
            || name.equals("COPY")
            || Omission.of(new Logged(0, 0, "lua", List.of(name))) != null;
    return never ? Optional.empty() : keys.fixedPlaces(name);
  }
}

package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Locale;

/**
 * One line of a MONITOR capture.
 *
 * @param client an address, or {@code lua} for a script's own command
 * @param words one character for each byte
 */
public record Logged(long epochMicros, int database, String client, List<String> words) {

  /** In capitals. */
  public String name() {
    return keyword(0);
  }

  public byte[] bytes(int place) {
    return words.get(place).getBytes(ISO_8859_1);
  }

  /** A word in capitals; empty if there is none. */
  String keyword(int place) {
    return place < words.size() ? words.get(place).toUpperCase(Locale.ROOT) : "";
  }

  boolean isFromScript() {
    return client.equals("lua");
  }

  public boolean callsScript() {
    return switch (name()) {
      case "EVAL", "EVAL_RO", "EVALSHA", "EVALSHA_RO", "FCALL", "FCALL_RO" -> words.size() >= 3;
      default -> false;
    };
  }
}

package io.redquake.harness.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.harness.topology.Commands;
import io.redquake.protocol.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * An actor's command, taken apart for a client library.
 *
 * @param name in lower case
 * @param words the name as it was written, and then the arguments
 * @param firstKey the word that a cluster's client routes by; 0 if there is none
 */
record Request(String name, List<byte[]> words, Commands.Role role, int firstKey) {

  static Request read(ReplyReader command, Commands.Role role, int firstKey) {
    int count = command.elements();
    List<byte[]> words = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      words.add(command.next().copyContent());
    }
    String name = new String(words.getFirst(), US_ASCII).toLowerCase(Locale.ROOT);
    return new Request(name, words, role, firstKey);
  }
}

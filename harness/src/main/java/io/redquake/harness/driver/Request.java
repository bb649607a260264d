package io.redquake.harness.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * An actor's command, taken apart for a client library.
 *
 * @param name in lower case
 * @param words the name as it was written, and then the arguments
 */
record Request(String name, List<byte[]> words) {

  static Request read(ReplyReader command) {
    int count = command.elements();
    List<byte[]> words = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      words.add(command.next().copyContent());
    }
    return new Request(new String(words.getFirst(), US_ASCII).toLowerCase(Locale.ROOT), words);
  }
}

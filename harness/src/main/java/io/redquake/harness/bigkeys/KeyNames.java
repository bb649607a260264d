package io.redquake.harness.bigkeys;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.reports.bigkeys.KeyName;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;

/** Shows keys so that no two look alike. */
final class KeyNames {
  /** Invisible characters, bytes that are not UTF-8, and what could pass for the quoted form. */
  private static final Pattern NEEDS_QUOTES =
      Pattern.compile("^$|^[\" ]| $|  |[\\p{C}\\p{Z}\\ufffd&&[^ ]]");

  private KeyNames() {}

  static KeyName of(byte[] key) {
    return new KeyName(shown(key), Printable.quote(key), Base64.getEncoder().encodeToString(key));
  }

  /** The name up to and including its {@code depth}-th colon, or its last if it has fewer. */
  static String prefix(byte[] key, int depth) {
    int end = 0;
    for (int i = 0, colons = 0; i < key.length && colons < depth; i++) {
      if (key[i] == ':') {
        colons++;
        end = i + 1;
      }
    }
    return end == 0 ? "" : shown(Arrays.copyOf(key, end));
  }

  private static String shown(byte[] key) {
    String text = new String(key, UTF_8);
    return NEEDS_QUOTES.matcher(text).find() ? Printable.quote(key) : text;
  }
}

package io.redquake.workloads.cache;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.kit.Digits;
import java.util.function.Consumer;

/**
 * Ready-made RESP with one key in it, whose number is patched in with a single eight-byte store.
 * Numbers have a fixed width, so that nothing else moves.
 */
final class KeyTemplate {
  static final int MAX_KEYS = Digits.LIMIT;

  /** Where keys are tagged, so many in a row share a cluster slot. */
  static final int KEYS_PER_TAG = 100;

  /** How the keys of one workload are spelt. */
  record Names(String stem, int keys, boolean tagged) {
    String of(long key) {
      String tag = tagged ? "{" + padded(key / KEYS_PER_TAG, (keys - 1) / KEYS_PER_TAG) + "}" : "";
      return stem + tag + padded(key, keys - 1);
    }

    private static String padded(long number, long largest) {
      return "0".repeat(Decimals.length(largest) - Decimals.length(number)) + number;
    }
  }

  private final byte[] bytes;
  private final int numberAt;
  private final long numberWord;
  private final int tagAt;

  /** The key stands between what {@code before} and {@code after} write. */
  KeyTemplate(Names names, Consumer<RespWriter> before, Consumer<RespWriter> after) {
    RespWriter out = new RespWriter();
    before.accept(out);
    out.bulk(names.of(0));
    numberAt = out.size() - "\r\n".length() - Long.BYTES;
    tagAt = names.tagged() ? numberAt - Decimals.length(names.keys() - 1) - "}".length() : -1;
    after.accept(out);
    bytes = out.toByteArray();
    numberWord = (long) Digits.WORD.get(bytes, numberAt);
  }

  void write(RespWriter out, int key) {
    int start = out.reserve(bytes.length);
    byte[] target = out.buffer();
    System.arraycopy(bytes, 0, target, start, bytes.length);
    // Digits are added to the template's zeros; leading zeros leave the bytes before them alone.
    Digits.WORD.set(target, start + numberAt, numberWord + Digits.of(key));
    if (tagAt >= 0) {
      int at = start + tagAt;
      Digits.WORD.set(
          target, at, (long) Digits.WORD.get(target, at) + Digits.of(key / KEYS_PER_TAG));
    }
  }
}

package io.redquake.workloads.cache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Rng;
import io.redquake.workloads.kit.Values;
import org.jspecify.annotations.Nullable;

/** Writes the commands of {@code cache} without allocating. */
final class CacheRequests {
  private static final byte[] MGET = "MGET".getBytes(US_ASCII);
  private static final byte[] MSET = "MSET".getBytes(US_ASCII);
  private static final byte[] PX = "PX".getBytes(US_ASCII);

  /** Up to this size, a fixed-size value's frame is a part of the template. */
  private static final int MAX_FRAMED_BYTES = 1_024;

  private final Values values;
  private final Range valueSize;
  private final @Nullable Range ttlMillis;
  private final int framedBytes;
  private final KeyTemplate get;
  private final KeyTemplate set;
  private final KeyTemplate expire;
  private final KeyTemplate bareKey;

  CacheRequests(CacheSettings settings, KeyTemplate.Names names, Values values) {
    this.values = values;
    valueSize = settings.valueSize();
    ttlMillis = settings.ttlMillis();
    boolean framed = valueSize.min() == valueSize.max() && valueSize.max() <= MAX_FRAMED_BYTES;
    int frame = framed ? (int) valueSize.max() : 0;
    int setArguments = ttlMillis == null ? 3 : 5;
    framedBytes = frame;
    get = new KeyTemplate(names, out -> out.array(2).bulk("GET"), _ -> {});
    set =
        new KeyTemplate(
            names,
            out -> out.array(setArguments).bulk("SET"),
            framed ? out -> out.reserveBulk(frame) : _ -> {});
    expire = new KeyTemplate(names, out -> out.array(3).bulk("PEXPIRE"), _ -> {});
    bareKey = new KeyTemplate(names, _ -> {}, _ -> {});
  }

  void get(RespWriter out, int key) {
    get.write(out, key);
  }

  void set(RespWriter out, int key, Rng rng) {
    set.write(out, key);
    if (framedBytes > 0) {
      int start = out.size() - "\r\n".length() - framedBytes;
      values.write(out.buffer(), start, framedBytes, key, rng.nextLong());
    } else {
      value(out, key, rng);
    }
    if (ttlMillis != null) {
      out.bulk(PX).bulk(ttlMillis.pick(rng));
    }
  }

  void multiGet(RespWriter out, int key, int count, int keys) {
    out.array(1L + count).bulk(MGET);
    for (int i = 0; i < count; i++) {
      bareKey.write(out, neighbour(key, i, keys));
    }
  }

  /** Returns how many commands it wrote: MSET takes no TTL, so each key may need a PEXPIRE. */
  int multiSet(RespWriter out, int key, int count, int keys, Rng rng) {
    out.array(1 + 2L * count).bulk(MSET);
    for (int i = 0; i < count; i++) {
      bareKey.write(out, neighbour(key, i, keys));
      value(out, neighbour(key, i, keys), rng);
    }
    if (ttlMillis == null) {
      return 1;
    }
    for (int i = 0; i < count; i++) {
      expire.write(out, neighbour(key, i, keys));
      out.bulk(ttlMillis.pick(rng));
    }
    return 1 + count;
  }

  /** The key {@code distance} after {@code key}, going round among those with the same tag. */
  static int neighbour(int key, int distance, int keys) {
    int first = key - key % KeyTemplate.KEYS_PER_TAG;
    return first + (key - first + distance) % Math.min(KeyTemplate.KEYS_PER_TAG, keys - first);
  }

  private void value(RespWriter out, int key, Rng rng) {
    int length = valueSize.pick(rng);
    int start = out.reserveBulk(length);
    values.write(out.buffer(), start, length, key, rng.nextLong());
  }
}

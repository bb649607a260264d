package io.redquake.protocol.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The checksum of dump files and payloads: CRC-64 with the Jones polynomial, reflected. */
final class Crc64 {
  private static final long POLYNOMIAL = 0x95ac9329ac4bc9b5L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Eight tables of 256 entries, so that one step takes eight bytes. */
  private static final long[] TABLES = tables();

  private Crc64() {}

  static long update(long before, byte[] bytes, int offset, int length) {
    long[] tables = TABLES;
    long crc = before;
    int at = offset;
    int end = offset + length;
    for (; end - at >= Long.BYTES; at += Long.BYTES) {
      long word = crc ^ (long) LONGS.get(bytes, at);
      // Spelled out, since a short run has only the first compiler, which unrolls no loop.
      crc =
          (tables[7 * 256 + ((int) word & 0xff)] ^ tables[6 * 256 + ((int) (word >>> 8) & 0xff)])
              ^ (tables[5 * 256 + ((int) (word >>> 16) & 0xff)]
                  ^ tables[4 * 256 + ((int) (word >>> 24) & 0xff)])
              ^ (tables[3 * 256 + ((int) (word >>> 32) & 0xff)]
                  ^ tables[2 * 256 + ((int) (word >>> 40) & 0xff)])
              ^ (tables[256 + ((int) (word >>> 48) & 0xff)] ^ tables[(int) (word >>> 56)]);
    }
    for (; at < end; at++) {
      crc = tables[((int) crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
    }
    return crc;
  }

  private static long[] tables() {
    long[] tables = new long[8 * 256];
    for (int value = 0; value < 256; value++) {
      long crc = value;
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc >>> 1) ^ ((crc & 1) == 0 ? 0 : POLYNOMIAL);
      }
      tables[value] = crc;
    }
    for (int i = 256; i < tables.length; i++) {
      long previous = tables[i - 256];
      tables[i] = tables[(int) previous & 0xff] ^ (previous >>> 8);
    }
    return tables;
  }
}

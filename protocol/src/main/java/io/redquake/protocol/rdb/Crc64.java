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
    long crc = before;
    int at = offset;
    int end = offset + length;
    for (; end - at >= Long.BYTES; at += Long.BYTES) {
      long word = crc ^ (long) LONGS.get(bytes, at);
      crc = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        crc ^= TABLES[(7 - i) * 256 + ((int) (word >>> (8 * i)) & 0xff)];
      }
    }
    for (; at < end; at++) {
      crc = TABLES[((int) crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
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

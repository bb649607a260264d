package io.redquake.server.store;

import io.redquake.protocol.resp.Decimals;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Sorted integers in one array, all as wide as the widest needs: 2, 4 or 8 bytes. */
final class IntegerSet {
  /** Keeps the array's length within an int at the greatest width. */
  static final int MAX_SIZE = 1 << 26;

  private static final int OBJECT_BYTES = 24;
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private byte[] data;
  private int width;
  private int size;

  IntegerSet() {
    this(2, 2);
  }

  private IntegerSet(int width, int capacity) {
    this.width = width;
    data = new byte[width * capacity];
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }

  int size() {
    return size;
  }

  long heapBytes() {
    return OBJECT_BYTES + HeapSizes.array(data.length);
  }

  long get(int index) {
    return switch (width) {
      case Short.BYTES -> (short) SHORTS.get(data, index * Short.BYTES);
      case Integer.BYTES -> (int) INTS.get(data, index * Integer.BYTES);
      default -> (long) LONGS.get(data, index * Long.BYTES);
    };
  }

  /** The value's index or, if absent, the complement of the index that it would get. */
  int find(long value) {
    if (size == 0) {
      return ~0;
    }
    int low = 0;
    for (int span = size; span > 1; span -= span / 2) {
      low = get(low + span / 2) <= value ? low + span / 2 : low;
    }
    long found = get(low);
    return found == value ? low : ~(found < value ? low + 1 : low);
  }

  boolean add(long value) {
    int index = ~find(value);
    if (index < 0) {
      return false;
    }
    int needed = value == (short) value ? 2 : value == (int) value ? 4 : 8;
    if (needed > width) {
      IntegerSet wider = copy(needed);
      data = wider.data;
      width = needed;
    }
    if (size * width == data.length) {
      data = Arrays.copyOf(data, (size + size / 4 + 2) * width);
    }
    System.arraycopy(data, index * width, data, (index + 1) * width, (size - index) * width);
    put(index, value);
    size++;
    return true;
  }

  void removeAt(int index) {
    size--;
    System.arraycopy(data, (index + 1) * width, data, index * width, (size - index) * width);
    if (size > 8 && size * width < data.length / 4) {
      data = Arrays.copyOf(data, 2 * size * width);
    }
  }

  IntegerSet copy() {
    return copy(width);
  }

  private IntegerSet copy(int newWidth) {
    IntegerSet copy = new IntegerSet(newWidth, size);
    for (int index = 0; index < size; index++) {
      copy.put(index, get(index));
    }
    copy.size = size;
    return copy;
  }

  Cursor cursor() {
    byte[] digits = new byte[Decimals.MAX_LONG_LENGTH];
    return new Cursor(size) {
      @Override
      void load(int index) {
        element().wrap(digits, 0, Decimals.write(get(index), digits, 0));
      }
    };
  }

  private void put(int index, long value) {
    switch (width) {
      case Short.BYTES -> SHORTS.set(data, index * Short.BYTES, (short) value);
      case Integer.BYTES -> INTS.set(data, index * Integer.BYTES, (int) value);
      default -> LONGS.set(data, index * Long.BYTES, value);
    }
  }
}

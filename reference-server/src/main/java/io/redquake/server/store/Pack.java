package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.Arrays;

/**
 * Short strings end to end in one array. A directory beside it has each string's offset and one
 * byte of its hash, so access by index is immediate and a search reads few of the strings. Both
 * arrays can have room at either end, which makes both ends cheap to change.
 */
class Pack {
  private static final int OBJECT_BYTES = 40;
  private static final int TAG_BITS = 8;
  private static final int TAG_MASK = (1 << TAG_BITS) - 1;

  /** Keeps every offset, spare room included, within the bits that a slot has for it. */
  static final int MAX_BYTES = 4 << 20;

  private static final byte[] NO_BYTES = {};
  private static final int[] NO_SLOTS = {};

  private byte[] data = NO_BYTES;
  private int[] slots = NO_SLOTS;
  private int firstSlot;
  private int count;
  private int end;
  private boolean growsAtFront;

  Pack() {}

  /** An empty pack with room for as much as {@code model} holds, all at the front or the back. */
  Pack(Pack model, boolean atFront) {
    data = new byte[model.usedBytes()];
    slots = new int[model.count];
    firstSlot = atFront ? slots.length : 0;
    end = atFront ? data.length : 0;
  }

  static int tagOf(Slice string) {
    return string.hashCode() & TAG_MASK;
  }

  final int count() {
    return count;
  }

  final byte[] data() {
    return data;
  }

  /** Where a string begins in {@link #data()}; for index {@link #count()}, where the last ends. */
  final int offset(int index) {
    return index == count ? end : slots[firstSlot + index] >>> TAG_BITS;
  }

  final int length(int index) {
    return offset(index + 1) - offset(index);
  }

  final int usedBytes() {
    return end - offset(0);
  }

  /** Whether so many more bytes fit. An empty pack takes one string of any length regardless. */
  final boolean hasRoomFor(long bytes) {
    return usedBytes() + bytes <= MAX_BYTES;
  }

  public long heapBytes() {
    return OBJECT_BYTES
        + HeapSizes.array(data.length)
        + HeapSizes.array((long) Integer.BYTES * slots.length);
  }

  /** The index of a string that was stored with {@code tag}, among every stride-th; or -1. */
  final int find(Slice string, int tag, int stride) {
    int[] directory = slots;
    int endSlot = firstSlot + count;
    for (int slot = firstSlot; slot < endSlot; slot += stride) {
      if ((directory[slot] & TAG_MASK) == tag && matches(slot - firstSlot, string)) {
        return slot - firstSlot;
      }
    }
    return -1;
  }

  final boolean matches(int index, Slice string) {
    return Arrays.equals(
        data,
        offset(index),
        offset(index + 1),
        string.bytes(),
        string.offset(),
        string.offset() + string.length());
  }

  final void insert(int index, Slice string, int tag) {
    int length = string.length();
    int start;
    if (index == 0 && (count > 0 || (firstSlot > 0 && end >= length))) {
      if (firstSlot == 0 || offset(0) < length) {
        growsAtFront = true;
        rearrange(length, 1, 0, 0);
      }
      start = offset(0) - length;
      firstSlot--;
    } else {
      reserve(length, 1);
      start = offset(index);
      shiftTail(index, length, 1);
    }
    slots[firstSlot + index] = start << TAG_BITS | tag;
    count++;
    System.arraycopy(string.bytes(), string.offset(), data, start, length);
  }

  final void append(Slice string, int tag) {
    int length = string.length();
    reserve(length, 1);
    slots[firstSlot + count++] = end << TAG_BITS | tag;
    System.arraycopy(string.bytes(), string.offset(), data, end, length);
    end += length;
  }

  /** Moves a string so that it gets index {@code to}, shifting only those in between. */
  final void move(int from, int to) {
    if (from == to) {
      return;
    }
    int start = offset(from);
    byte[] moved = Arrays.copyOfRange(data, start, offset(from + 1));
    int tag = slots[firstSlot + from] & TAG_MASK;
    int target;
    if (to < from) {
      target = offset(to);
      System.arraycopy(data, target, data, target + moved.length, start - target);
      System.arraycopy(slots, firstSlot + to, slots, firstSlot + to + 1, from - to);
      addToOffsets(firstSlot + to + 1, from - to, moved.length);
    } else {
      target = offset(to + 1) - moved.length;
      System.arraycopy(data, start + moved.length, data, start, target - start);
      System.arraycopy(slots, firstSlot + from + 1, slots, firstSlot + from, to - from);
      addToOffsets(firstSlot + from, to - from, -moved.length);
    }
    System.arraycopy(moved, 0, data, target, moved.length);
    slots[firstSlot + to] = target << TAG_BITS | tag;
  }

  /** Makes sure that appending so much allocates nothing. */
  final void reserve(int bytes, int strings) {
    if (bytes > data.length - end || strings > slots.length - firstSlot - count) {
      rearrange(0, 0, bytes, strings);
    }
  }

  final void replace(int index, Slice string) {
    int length = string.length();
    int growth = length - length(index);
    if (growth != 0) {
      reserve(Math.max(0, growth), 0);
      shiftTail(index + 1, growth, 0);
    }
    System.arraycopy(string.bytes(), string.offset(), data, offset(index), length);
    shrinkIfSparse();
  }

  final void remove(int index, int strings) {
    if (index == 0) {
      firstSlot += strings;
    } else {
      shiftTail(index + strings, offset(index) - offset(index + strings), -strings);
    }
    count -= strings;
    if (count == 0) {
      firstSlot = 0;
      end = 0;
    }
    shrinkIfSparse();
  }

  private void shrinkIfSparse() {
    if (data.length > 256 && usedBytes() < data.length / 8) {
      rearrange(0, 0, 0, 0);
    }
  }

  /** Becomes a copy of the strings {@code [from, to)} of {@code source}, with no spare room. */
  final void copyFrom(Pack source, int from, int to) {
    int start = source.offset(from);
    data = Arrays.copyOfRange(source.data, start, source.offset(to));
    slots = Arrays.copyOfRange(source.slots, source.firstSlot + from, source.firstSlot + to);
    firstSlot = 0;
    count = to - from;
    end = data.length;
    addToOffsets(0, count, -start);
  }

  /** Loads both ends of both arrays, which for a small pack is all of it. */
  final int touch() {
    if (usedBytes() == 0) {
      return 0;
    }
    return slots[firstSlot + count - 1] + data[offset(0)] + data[end - 1];
  }

  final Pack copy() {
    Pack copy = new Pack();
    copy.copyFrom(this, 0, count);
    return copy;
  }

  /** Puts {@code view} on the string at {@code index}. */
  final Slice show(int index, Slice view) {
    int start = offset(index);
    return view.wrap(data, start, offset(index + 1) - start);
  }

  private void shiftTail(int index, int byBytes, int bySlots) {
    if (index < count) {
      int start = offset(index);
      int slot = firstSlot + index;
      System.arraycopy(data, start, data, start + byBytes, end - start);
      System.arraycopy(slots, slot, slots, slot + bySlots, count - index);
      addToOffsets(slot + bySlots, count - index, byBytes);
    }
    end += byBytes;
  }

  private void addToOffsets(int fromSlot, int slotCount, int bytes) {
    int[] directory = slots;
    int change = bytes << TAG_BITS;
    for (int slot = fromSlot; slot < fromSlot + slotCount; slot++) {
      directory[slot] += change;
    }
  }

  /** Lays the content out again with at least the given room before and after it. */
  private void rearrange(int frontBytes, int frontSlots, int backBytes, int backSlots) {
    int used = usedBytes();
    int neededBytes = frontBytes + used + backBytes;
    int neededSlots = frontSlots + count + backSlots;
    int byteCapacity =
        count == 0 || used > MAX_BYTES ? neededBytes : capacityFor(neededBytes, data.length);
    int slotCapacity = capacityFor(neededSlots, slots.length);
    byte[] newData = byteCapacity == data.length ? data : new byte[byteCapacity];
    int[] newSlots = slotCapacity == slots.length ? slots : new int[slotCapacity];
    int newStart = frontBytes + (growsAtFront ? (byteCapacity - neededBytes) / 2 : 0);
    int newFirstSlot = frontSlots + (growsAtFront ? (slotCapacity - neededSlots) / 2 : 0);
    int start = offset(0);
    System.arraycopy(data, start, newData, newStart, used);
    System.arraycopy(slots, firstSlot, newSlots, newFirstSlot, count);
    data = newData;
    slots = newSlots;
    firstSlot = newFirstSlot;
    end = newStart + used;
    addToOffsets(firstSlot, count, newStart - start);
  }

  /** Keeps an array that has a fair share to spare, so that moving within it is rare. */
  private static int capacityFor(int needed, int current) {
    boolean fits = current >= needed + needed / 8 && current / 2 <= needed + 8;
    return fits ? current : needed + needed / 4 + 1;
  }
}

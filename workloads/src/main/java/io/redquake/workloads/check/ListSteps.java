package io.redquake.workloads.check;

import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.KeyHistory;
import java.util.Arrays;

/**
 * The payload of a transaction over lists: for each list that it touches, an append of the
 * transaction's own number or a read. An instance builds one payload, or walks through one.
 */
public final class ListSteps {
  /** The longest list, and the highest element, that a payload can hold. */
  public static final int MAX_BYTE = 255;

  private static final int APPEND = 0x40;
  private static final int HEADER_BYTES = 2;

  private byte[] bytes = new byte[0];
  private int at;
  private int next;
  private int end;

  /** {@code position} is the list's new length, or 0 if no reply told it. */
  public ListSteps append(int list, int position) {
    return put(list | APPEND).put(position);
  }

  /** To be followed by {@code length} calls of {@link #put}. */
  public ListSteps read(int list, int length) {
    return put(list).put(length);
  }

  public ListSteps put(int value) {
    if (end == bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * end + 64);
    }
    bytes[end++] = (byte) value;
    return this;
  }

  public Entry into(Entry entry) {
    return entry.payload(bytes, end);
  }

  public ListSteps clear() {
    end = 0;
    return this;
  }

  /** Stands before the first step of a recorded transaction. */
  ListSteps of(KeyHistory transactions, int index) {
    bytes = transactions.payloads();
    next = transactions.payloadStart(index);
    end = transactions.payloadEnd(index);
    return this;
  }

  boolean next() {
    at = next;
    if (at >= end) {
      return false;
    }
    next = at + HEADER_BYTES + (isAppend() ? 0 : length());
    return true;
  }

  boolean isAppend() {
    return (bytes[at] & APPEND) != 0;
  }

  int list() {
    return bytes[at] & ~APPEND;
  }

  /** The list's length as it was read, or just after the append. */
  int length() {
    return bytes[at + 1] & MAX_BYTE;
  }

  /** Where a read's elements begin among the history's payloads. */
  int elementsOffset() {
    return at + HEADER_BYTES;
  }

  /** Such as {@code append 7 to list 2 (length 4)} or {@code read list 0 = [1, 5]}. */
  String describe(long transaction) {
    if (isAppend()) {
      String length = length() == 0 ? "" : " (length " + length() + ")";
      return "append " + transaction + " to list " + list() + length;
    }
    byte[] elements = Arrays.copyOfRange(bytes, elementsOffset(), next);
    return "read list " + list() + " = " + Arrays.toString(elements);
  }
}

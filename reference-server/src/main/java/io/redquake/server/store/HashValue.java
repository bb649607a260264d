package io.redquake.server.store;

import static java.util.Objects.requireNonNull;

import io.redquake.server.base.Slice;

/** A hash: fields and values by turns in a {@link Pack}, or an {@link EntryTable} when large. */
public final class HashValue extends HashedContainer {
  public HashValue() {
    pack = new Pack();
  }

  @Override
  public ValueType type() {
    return ValueType.HASH;
  }

  @Override
  public int size() {
    return pack != null ? pack.count() / 2 : table().size();
  }

  @Override
  public long heapBytes() {
    return OBJECT_BYTES + (pack != null ? pack.heapBytes() : table().heapBytes());
  }

  @Override
  public String encoding() {
    return isCompact() ? "listpack" : "hashtable";
  }

  /** Converts at once if {@code fields} are more than the compact encoding may hold. */
  public void expect(int fields, EncodingLimits limits) {
    if (pack != null && fields > limits.hashMaxListpackEntries.get()) {
      convertToTable(fields);
    }
  }

  /** The field's index, valid until the next change; or -1. */
  public int find(Slice field) {
    if (pack != null) {
      return pack.find(field, Pack.tagOf(field), 2) >> 1;
    }
    return table().find(field, field.hashCode());
  }

  /** The value at an index from {@link #find}, where it is stored. */
  public Slice value(int index) {
    Slice view = new Slice();
    return pack != null
        ? pack.show(2 * index + 1, view)
        : Entries.showValue(table().entry(index), view);
  }

  /** Sets a field's value and returns whether the field is new. */
  public boolean put(Slice field, Slice value, EncodingLimits limits) {
    if (pack != null && field.length() > limits.hashMaxListpackValue.get()) {
      convertToTable(size() + 1);
    }
    int index = find(field);
    if (index >= 0) {
      setValue(index, value, limits);
      return false;
    }
    if (pack != null
        && (size() >= limits.hashMaxListpackEntries.get()
            || value.length() > limits.hashMaxListpackValue.get()
            || !pack.hasRoomFor((long) field.length() + value.length()))) {
      convertToTable(size() + 1);
    }
    if (pack != null) {
      int tag = Pack.tagOf(field);
      pack.reserve(field.length() + value.length(), 2);
      pack.append(field, tag);
      pack.append(value, 0);
    } else {
      table().add(Entries.create(field, value), field.hashCode());
    }
    return true;
  }

  /** Replaces the value at an index from {@link #find}. */
  public void setValue(int index, Slice value, EncodingLimits limits) {
    int length = value.length();
    if (pack != null
        && (length > limits.hashMaxListpackValue.get()
            || size() > limits.hashMaxListpackEntries.get()
            || !pack.hasRoomFor(length))) {
      convertToTable(size());
    }
    if (pack != null) {
      pack.replace(2 * index + 1, value);
      return;
    }
    byte[] entry = table().entry(index);
    if (entry.length - Entries.valueOffset(entry) == length && Entries.isOverwritable(entry)) {
      entry = table().writableEntry(index);
    } else {
      entry = Entries.create(Entries.showKey(entry, new Slice()), length);
      table().replace(index, entry);
    }
    System.arraycopy(value.bytes(), value.offset(), entry, entry.length - length, length);
  }

  public boolean remove(Slice field) {
    int index = find(field);
    if (index < 0) {
      return false;
    }
    if (pack != null) {
      pack.remove(2 * index, 2);
    } else {
      table().remove(index, field.hashCode());
    }
    return true;
  }

  @Override
  public HashValue copy() {
    HashValue copy = new HashValue();
    copyTo(copy);
    return copy;
  }

  @Override
  public Cursor cursor() {
    Pack pairs = pack;
    if (pairs == null) {
      return table().cursor();
    }
    return new Cursor(size()) {
      @Override
      void load(int index) {
        pairs.show(2 * index, element());
        pairs.show(2 * index + 1, value());
      }
    };
  }

  private EntryTable table() {
    return requireNonNull(table);
  }
}

package io.redquake.server.store;

import static java.util.Objects.requireNonNull;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.Slice;
import org.jspecify.annotations.Nullable;

/** A set: an {@link IntegerSet}, a {@link Pack} or, when large, an {@link EntryTable}. */
public final class SetValue extends HashedContainer {
  private @Nullable IntegerSet integers = new IntegerSet();

  @Override
  public ValueType type() {
    return ValueType.SET;
  }

  @Override
  public int size() {
    return table != null ? table.size() : pack != null ? pack.count() : integers().size();
  }

  @Override
  public long heapBytes() {
    return OBJECT_BYTES
        + (table != null
            ? table.heapBytes()
            : pack != null ? pack.heapBytes() : integers().heapBytes());
  }

  @Override
  public String encoding() {
    return table != null ? "hashtable" : pack != null ? "listpack" : "intset";
  }

  /** Converts at once if {@code members} are more than the present encoding may hold. */
  public void expect(int members, EncodingLimits limits) {
    if (integers != null && members > limits.setMaxIntsetEntries.get()) {
      if (size() == 0 && members <= limits.setMaxListpackEntries.get()) {
        convertToPack();
      } else {
        convertToTable(members);
      }
    } else if (pack != null && members > limits.setMaxListpackEntries.get()) {
      convertToTable(members);
    }
  }

  public boolean contains(Slice member) {
    return find(member) >= 0;
  }

  /** Returns whether the member is new. */
  public boolean add(Slice member, EncodingLimits limits) {
    if (table != null) {
      int hash = member.hashCode();
      if (table.find(member, hash) >= 0) {
        return false;
      }
      table.add(Entries.create(member, 0), hash);
      return true;
    }
    if (integers != null && Decimals.isInteger(member.bytes(), member.offset(), member.length())) {
      boolean added =
          integers.add(Decimals.parse(member.bytes(), member.offset(), member.length(), 0));
      if (added && size() > Math.min(limits.setMaxIntsetEntries.get(), IntegerSet.MAX_SIZE)) {
        convertToTable(size());
      }
      return added;
    }
    if (contains(member)) {
      return false;
    }
    if (!fitsInPack(member.length(), limits)) {
      convertToTable(size() + 1);
      return add(member, limits);
    }
    Pack strings = pack != null ? pack : convertToPack();
    strings.append(member, Pack.tagOf(member));
    return true;
  }

  public boolean remove(Slice member) {
    int index = find(member);
    if (index >= 0) {
      removeAt(index);
    }
    return index >= 0;
  }

  /** Removes the member that {@link #cursor()} has at {@code index}. */
  public void removeAt(int index) {
    if (table != null) {
      table.remove(index, Entries.hash(table.entry(index)));
    } else if (pack != null) {
      pack.remove(index, 1);
    } else {
      integers().removeAt(index);
    }
  }

  @Override
  public SetValue copy() {
    SetValue copy = new SetValue();
    copy.integers = integers == null ? null : integers.copy();
    copyTo(copy);
    return copy;
  }

  @Override
  public Cursor cursor() {
    Pack strings = pack;
    if (strings == null) {
      return table != null ? table.cursor() : integers().cursor();
    }
    return new Cursor(size()) {
      @Override
      void load(int index) {
        strings.show(index, element());
      }
    };
  }

  private int find(Slice member) {
    if (table != null) {
      return table.find(member, member.hashCode());
    }
    if (pack != null) {
      return pack.find(member, Pack.tagOf(member), 1);
    }
    return Decimals.isInteger(member.bytes(), member.offset(), member.length())
        ? integers().find(Decimals.parse(member.bytes(), member.offset(), member.length(), 0))
        : -1;
  }

  private boolean fitsInPack(int length, EncodingLimits limits) {
    if (size() >= limits.setMaxListpackEntries.get() || length > limits.setMaxListpackValue.get()) {
      return false;
    }
    if (pack != null) {
      return pack.hasRoomFor(length);
    }
    int widest =
        size() == 0
            ? 0
            : Math.max(
                Decimals.length(integers().get(0)), Decimals.length(integers().get(size() - 1)));
    return widest <= limits.setMaxListpackValue.get()
        && (long) widest * size() + length <= Pack.MAX_BYTES;
  }

  private Pack convertToPack() {
    Pack converted = new Pack();
    for (Cursor member = cursor(); member.next(); ) {
      int tag = Pack.tagOf(member.element());
      converted.append(member.element(), tag);
    }
    pack = converted;
    integers = null;
    return converted;
  }

  @Override
  void convertToTable(int expectedSize) {
    super.convertToTable(expectedSize);
    integers = null;
  }

  private IntegerSet integers() {
    return requireNonNull(integers);
  }
}

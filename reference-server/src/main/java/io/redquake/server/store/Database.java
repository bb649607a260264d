package io.redquake.server.store;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One numbered database. Every read and change of a key goes through here, and here alone are
 * expiry, memory accounting, WATCH, the dirty count, snapshots and keyspace events taken care of.
 *
 * <p>{@code read} methods count hits and misses. {@code write} methods do not, and must come before
 * any change to what they return. A key of another type is a WRONGTYPE {@link CommandException}.
 */
public final class Database {
  public static final long NO_EXPIRY = -1;

  /** For {@link #setString}: leave the key's expiry as it is. */
  public static final long KEEP_EXPIRY = -2;

  private static final byte[] NO_BYTES = {};

  final Map<Slice, Set<Watcher>> watchers = new HashMap<>();
  Contents contents;
  private final Keyspace keyspace;
  private final int index;

  Database(Keyspace keyspace, int index) {
    this.keyspace = keyspace;
    this.index = index;
    contents = new Contents(keyspace.bytes, keyspace.regionRests);
  }

  public int index() {
    return index;
  }

  public int size() {
    return contents.keys.size();
  }

  public int expiringSize() {
    return contents.expiring.size();
  }

  public long averageTtlMillis() {
    return contents.averageTtlMillis;
  }

  /** The heap that keys and values hold, without the tables. */
  public long dataBytes() {
    return contents.dataBytes();
  }

  public <V extends Value> @Nullable V read(Slice key, Class<V> type) {
    return as(type, findForRead(key));
  }

  /** The string's record, to be read through {@link Records}. */
  public byte @Nullable [] readString(Slice key) {
    return asString(findForRead(key));
  }

  /** As {@link #readString}, but a key of another type is null too. */
  public byte @Nullable [] readIfString(Slice key) {
    return findForRead(key) instanceof byte[] record ? record : null;
  }

  public @Nullable Entry read(Slice key) {
    return entry(findForRead(key));
  }

  /** A read that is an access even under CLIENT NO-TOUCH. */
  public @Nullable Entry touch(Slice key) {
    keyspace.access.setPaused(false);
    return read(key);
  }

  /** A read that is no access, as that of TYPE or TTL. */
  public @Nullable Entry inspect(Slice key) {
    return entry(count(key, find(contents.hash(key), key)));
  }

  /** Neither an access nor a hit or miss. */
  public @Nullable Entry peek(Slice key) {
    return entry(find(contents.hash(key), key));
  }

  public <V extends Value> @Nullable V write(Slice key, Class<V> type) {
    return as(type, findForChange(contents.hash(key), key));
  }

  public byte @Nullable [] writeString(Slice key) {
    return asString(findForChange(contents.hash(key), key));
  }

  public @Nullable Entry write(Slice key) {
    return entry(findForChange(contents.hash(key), key));
  }

  /**
   * Ends a change to a collection. A new one takes the place of whatever the key held, expiry
   * included. An empty one removes the key, with a {@code del} event.
   *
   * @param event null for none
   * @param changes what to add to the dirty count; a command is logged only if that grows
   */
  public void changed(
      Slice key, Value value, EventClass kind, @Nullable String event, long changes) {
    boolean isNew = value.record.length == 0;
    if (isNew && value.size() == 0) {
      delete(key);
      return;
    }
    if (isNew) {
      put(key, value, NO_EXPIRY);
      keyspace.dirty += Math.max(0, changes - 1);
    } else {
      contents.account(value);
      signal(key, changes);
    }
    if (event != null) {
      publish(kind, event, key);
    }
    if (value.size() == 0) {
      contents.remove(contents.hash(key), value);
      publish(EventClass.GENERIC, "del", key);
    }
  }

  /** Gives the key a collection that no key holds, whatever it held. The caller names the event. */
  public void put(Slice key, Value value, long expiryMillis) {
    int hash = contents.hash(key);
    Object old = access(find(hash, key));
    value.record = Records.create(key, 0, expiryMillis != NO_EXPIRY);
    insert(hash, key, old, value, expiryMillis);
    signal(key, 1);
    if (keyspace.arrivalListener != null) {
      keyspace.arrivalListener.onCollectionAdded(this, key);
    }
  }

  public void setString(Slice key, Slice value, long expiryMillis) {
    setString(key, value.bytes(), value.offset(), value.length(), expiryMillis);
  }

  /** Gives the key a string, whatever it held. The caller names the event. */
  public void setString(Slice key, byte[] bytes, int offset, int length, long expiryMillis) {
    int hash = contents.hash(key);
    Strings.store(this, hash, key, findForChange(hash, key), bytes, offset, length, expiryMillis);
    signal(key, 1);
  }

  /**
   * As {@link #setString}, but keeps the value's array, of which it overwrites no more than the
   * first {@code freeBytes} and the last eight.
   *
   * @return an array that is now unused, perhaps empty; or null, having done nothing, if the
   *     value's array would not do
   */
  public byte @Nullable [] adoptString(Slice key, Slice value, int freeBytes, long expiryMillis) {
    if (!Strings.canAdopt(key, value, freeBytes)) {
      return null;
    }
    int hash = contents.hash(key);
    Object old = findForChange(hash, key);
    Strings.adopt(this, hash, key, old, value, expiryMillis);
    signal(key, 1);
    return old instanceof byte[] record ? record : NO_BYTES;
  }

  /** Replaces what {@link #writeString} has just returned, and keeps the expiry. */
  public void replaceString(Slice key, byte @Nullable [] record, byte[] bytes, int length) {
    Strings.store(this, contents.hash(key), key, record, bytes, 0, length, KEEP_EXPIRY);
    signal(key, 1);
  }

  /**
   * Returns the record of a string for a change in place, created or padded with zeros to at least
   * {@code length} bytes. It counts as a change; the caller names the event.
   */
  public byte[] editString(Slice key, int length) {
    int hash = contents.hash(key);
    byte[] record = asString(findForChange(hash, key));
    if (record == null) {
      record = Records.create(key, length, false);
      insert(hash, key, null, record, NO_EXPIRY);
    }
    record = Strings.pad(contents, hash, record, length);
    signal(key, 1);
    return record;
  }

  /** Sets or removes the expiry of a key that exists. The caller names the event. */
  public void setExpiry(Slice key, long expiryMillis) {
    int hash = contents.hash(key);
    Object stored = contents.find(hash, key);
    if (stored == null) {
      return;
    }
    contents.beforeChange(hash, stored);
    int length = Records.valueLength(Records.of(stored));
    if (expiryMillis != NO_EXPIRY && Records.capacity(Records.of(stored), true) < length) {
      stored = contents.resize(hash, stored, length, true);
    }
    contents.setExpiry(hash, stored, expiryMillis);
    signal(key, 1);
  }

  /** Removes a key with a {@code del} event, and returns whether it existed. */
  public boolean delete(Slice key) {
    boolean existed = remove(key);
    if (existed) {
      publish(EventClass.GENERIC, "del", key);
    }
    return existed;
  }

  /** As {@link #delete}, but the caller names the event. */
  public boolean remove(Slice key) {
    int hash = contents.hash(key);
    Object stored = find(hash, key);
    if (stored != null) {
      contents.remove(hash, stored);
      signal(key, 1);
    }
    return stored != null;
  }

  /** Gives the key the value and expiry of {@code source}, whatever it held. */
  public void copyIn(Slice key, Entry source) {
    if (source.stored instanceof Value value) {
      put(key, value.copy(), source.expiryMillis());
    } else {
      setString(key, source.string(), source.expiryMillis());
      inherit(key, source, keyspace.access.initial());
    }
  }

  /** As {@link #copyIn}, but takes the value away from its key in {@code origin}. */
  public void moveIn(Slice key, Database origin, Entry source) {
    if (source.stored instanceof Value value) {
      origin.remove(source.key());
      put(key, value, source.expiryMillis());
    } else {
      setString(key, source.string(), source.expiryMillis());
      origin.remove(source.key());
    }
    inherit(key, source, Records.access(source.record));
  }

  private void inherit(Slice key, Entry source, int access) {
    Object stored = contents.find(contents.hash(key), key);
    if (stored != null) {
      Records.setAccess(Records.of(stored), access);
      Records.set(Records.of(stored), Records.EDITED, Records.has(source.record, Records.EDITED));
    }
  }

  /** Sends a keyspace event, if those of its kind are on. */
  public void publish(EventClass kind, String event, Slice key) {
    if (keyspace.eventMask != 0 && (keyspace.eventMask & kind.bit()) != 0) {
      keyspace.eventListener.onEvent(event, this, key);
    }
  }

  public void flush() {
    keyspace.dirty += size();
    if (size() > 0) {
      keyspace.bytes.add(-contents.heapBytes());
      keyspace.regionRests.add(-contents.regionRests.get());
      replaceContents(new Contents(keyspace.bytes, keyspace.regionRests));
    }
  }

  /**
   * Visits about {@code count} keys and returns the next cursor, or 0 at the end. Expired keys come
   * too. The visitor must not change or look up keys.
   */
  public long scan(long cursor, int count, Consumer<Entry> visitor) {
    long from = cursor % KeyTable.END;
    return contents.keys.scan(from, count, stored -> visitor.accept(new Entry(stored)))
        % KeyTable.END;
  }

  /** It may have expired. */
  public @Nullable Entry randomEntry() {
    return entry(contents.keys.random(ThreadLocalRandom.current()));
  }

  public boolean hasExpired(Entry entry) {
    return hasExpired(entry.record);
  }

  boolean hasExpired(byte[] record) {
    return Records.has(record, Records.EXPIRES)
        && keyspace.nowMillis() > Records.expiry(record)
        && !keyspace.isLoading();
  }

  /** Removes a key that has expired or is evicted. That is logged, but is no command's change. */
  void drop(Object stored, EventClass reason) {
    byte[] record = Records.of(stored);
    Slice key = Records.key(record);
    contents.remove(contents.keys.hashOf(record), stored);
    signal(key, 0);
    keyspace.removalListener.onRemoval(this, key);
    if (reason == EventClass.EXPIRED) {
      keyspace.counters.expired++;
      publish(reason, "expired", key);
    } else {
      keyspace.counters.evicted++;
      publish(reason, "evicted", key);
    }
  }

  void replaceContents(Contents replacement) {
    watchers.forEach((key, watching) -> {
      if (contents.find(contents.hash(key), key) != null
          || replacement.find(replacement.hash(key), key) != null) {
        watching.forEach(Watcher::touch);
      }
    });
    contents = replacement;
  }

  private @Nullable Object find(int hash, Slice key) {
    Object stored = contents.find(hash, key);
    if (stored == null || !hasExpired(Records.of(stored))) {
      return stored;
    }
    if (!keyspace.areRemovalsPaused()) {
      drop(stored, EventClass.EXPIRED);
    }
    return null;
  }

  private @Nullable Object findForRead(Slice key) {
    return access(count(key, find(contents.hash(key), key)));
  }

  private @Nullable Object findForChange(int hash, Slice key) {
    Object stored = access(find(hash, key));
    if (stored != null) {
      contents.beforeChange(hash, stored);
    }
    return stored;
  }

  private @Nullable Object count(Slice key, @Nullable Object stored) {
    if (stored != null) {
      keyspace.counters.hits++;
    } else {
      keyspace.counters.misses++;
      publish(EventClass.KEY_MISS, "keymiss", key);
    }
    return stored;
  }

  private @Nullable Object access(@Nullable Object stored) {
    if (stored != null) {
      keyspace.access.touch(Records.of(stored));
    }
    return stored;
  }

  /** Puts a new record, or the collection that has one, in place of {@code old}. */
  void insert(int hash, Slice key, @Nullable Object old, Object stored, long expiryMillis) {
    byte[] record = Records.of(stored);
    Records.setExpiry(record, expiryMillis);
    Records.setAccess(
        record, old == null ? keyspace.access.initial() : Records.access(Records.of(old)));
    contents.put(hash, old, stored);
    if (old == null) {
      publish(EventClass.NEW_KEY, "new", key);
    }
  }

  private void signal(Slice key, long changes) {
    keyspace.dirty += changes;
    if (!watchers.isEmpty()) {
      watchers.getOrDefault(key, Set.of()).forEach(Watcher::touch);
    }
  }

  private static @Nullable Entry entry(@Nullable Object stored) {
    return stored == null ? null : new Entry(stored);
  }

  private static <V extends Value> @Nullable V as(Class<V> type, @Nullable Object stored) {
    if (stored != null && !type.isInstance(stored)) {
      throw CommandException.wrongType();
    }
    return type.cast(stored);
  }

  private static byte @Nullable [] asString(@Nullable Object stored) {
    if (stored instanceof Value) {
      throw CommandException.wrongType();
    }
    return (byte[]) stored;
  }
}

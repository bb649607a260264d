package io.redquake.server.store;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;
import org.jspecify.annotations.Nullable;

/** All databases, and what they share: the time, the counters and those who listen. */
public final class Keyspace {
  /** Publishes keyspace events. */
  public interface EventListener {
    void onEvent(String event, Database database, Slice key);
  }

  /** Logs the removals that no command asked for: expiry and eviction. */
  public interface RemovalListener {
    void onRemoval(Database database, Slice key);
  }

  /** Wakes blocked clients. Both calls come in the middle of a command: only take note. */
  public interface ArrivalListener {
    /** The key holds a collection that it did not hold before. */
    void onCollectionAdded(Database database, Slice key);

    /** SWAPDB gave the database other keys. */
    void onSwapped(Database database);
  }

  /** What INFO reports. CONFIG RESETSTAT starts a new one. */
  public static final class Counters {
    public long hits;
    public long misses;
    public long expired;
    public long evicted;
  }

  final AccessTracker access;
  final ByteCount bytes = new ByteCount(null);
  final ByteCount regionRests = new ByteCount(null);
  Counters counters = new Counters();
  RemovalListener removalListener = (database, key) -> {};
  @Nullable ArrivalListener arrivalListener;
  int eventMask;
  EventListener eventListener = (event, database, key) -> {};
  long dirty;

  private final Setting<Integer> databaseCount;
  private Database[] databases = {};
  private @Nullable Snapshot snapshot;
  private long nowMillis;
  private boolean loading;
  private boolean removalsPaused;
  private boolean following;
  private boolean removalsByPrimary;

  public Keyspace(Config config) {
    access = new AccessTracker(config);
    databaseCount = config.integer("databases", 16, 1, 1 << 16).immutable();
    setTime(System.currentTimeMillis());
  }

  /** Creates the databases, once the settings are known. */
  public void open() {
    databases = new Database[databaseCount.get()];
    for (int i = 0; i < databases.length; i++) {
      databases[i] = new Database(this, i);
    }
  }

  public int databaseCount() {
    return databases.length;
  }

  public Database database(int index) {
    return databases[index];
  }

  /** Unix time. It stands still during a command, a transaction or a script. */
  public long nowMillis() {
    return nowMillis;
  }

  public void setTime(long nowMillis) {
    if (nowMillis != this.nowMillis) {
      this.nowMillis = nowMillis;
      access.setTime(nowMillis);
    }
  }

  /** While data is loaded nothing expires, as a later command of the log may still need it. */
  public void setLoading(boolean loading) {
    this.loading = loading;
  }

  public boolean isLoading() {
    return loading;
  }

  /** During CLIENT PAUSE, expired keys look absent but stay. */
  public void setRemovalsPaused(boolean paused) {
    removalsPaused = paused;
  }

  public boolean areRemovalsPaused() {
    return removalsPaused || removalsByPrimary;
  }

  /** A read-only replica leaves expiry and eviction to its primary. */
  public void setFollowing(boolean isReplica, boolean readOnly) {
    following = isReplica;
    removalsByPrimary = isReplica && readOnly;
  }

  public boolean isFollowing() {
    return following;
  }

  /** The number of changes since the start. It never goes down. */
  public long dirty() {
    return dirty;
  }

  /** Counts changes to what is saved but is no key, such as functions. */
  public void addDirty(long changes) {
    dirty += changes;
  }

  public AccessTracker access() {
    return access;
  }

  public Counters counters() {
    return counters;
  }

  public void resetCounters() {
    counters = new Counters();
  }

  /** The heap that keys, values and tables hold. */
  public long bytesUsed() {
    return bytes.get();
  }

  /** As {@link #bytesUsed}, with the heap that large strings leave unusable. */
  public long bytesOccupied() {
    return bytes.get() + regionRests.get();
  }

  public long keyCount() {
    long keys = 0;
    for (Database database : databases) {
      keys += database.size();
    }
    return keys;
  }

  public void flushAll() {
    for (Database database : databases) {
      database.flush();
    }
  }

  public void swap(Database first, Database second) {
    // A watched key that arrives expired is no change, and its removal must not be one later.
    first.watchers.keySet().forEach(second::peek);
    second.watchers.keySet().forEach(first::peek);
    Contents moved = first.contents;
    if (first.index() != second.index()) {
      first.replaceContents(second.contents);
      second.replaceContents(moved);
    }
    dirty++;
    if (arrivalListener != null) {
      arrivalListener.onSwapped(first);
      arrivalListener.onSwapped(second);
    }
  }

  /** Takes constant time. Only one snapshot runs at once. */
  public Snapshot beginSnapshot(Snapshot.Sink sink) {
    if (snapshot != null && !snapshot.isFinished()) {
      throw new IllegalStateException("A snapshot is running already");
    }
    snapshot = new Snapshot(databases, sink);
    return snapshot;
  }

  /** The listener gets the events whose {@link EventClass#bit()} is in the mask. */
  public void setEventListener(int mask, EventListener listener) {
    eventMask = mask;
    eventListener = listener;
  }

  public void setRemovalListener(RemovalListener listener) {
    removalListener = listener;
  }

  public void setArrivalListener(ArrivalListener listener) {
    arrivalListener = listener;
  }
}

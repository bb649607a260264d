package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The keys that one client watches. */
public final class Watcher {
  private record Watch(Database database, Slice key, Set<Watcher> watchers) {}

  private final List<Watch> watches = new ArrayList<>();
  private boolean touched;

  public void watch(Database database, Slice key) {
    // A key that has expired goes now, so that its removal later is not taken for a change.
    database.peek(key);
    Slice kept = key.copy();
    Set<Watcher> watchers = database.watchers.computeIfAbsent(kept, _ -> HashSet.newHashSet(2));
    if (watchers.add(this)) {
      watches.add(new Watch(database, kept, watchers));
    }
  }

  /** Whether a watched key has changed, expired or been evicted. */
  public boolean sawChange() {
    for (int i = 0; i < watches.size() && !touched; i++) {
      watches.get(i).database.peek(watches.get(i).key);
    }
    return touched;
  }

  public boolean isTouched() {
    return touched;
  }

  public int size() {
    return watches.size();
  }

  public void clear() {
    for (int i = 0; i < watches.size(); i++) {
      Watch watch = watches.get(i);
      watch.watchers.remove(this);
      if (watch.watchers.isEmpty()) {
        watch.database.watchers.remove(watch.key);
      }
    }
    watches.clear();
    touched = false;
  }

  void touch() {
    touched = true;
  }
}

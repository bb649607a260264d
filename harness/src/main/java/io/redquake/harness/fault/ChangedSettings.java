package io.redquake.harness.fault;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The server settings that faults have changed. When faults overlap, the newest value that is still
 * wanted applies, and the server's own comes back after the last.
 */
final class ChangedSettings {
  private record Change(Episode by, String name, String value) {}

  private final Map<String, String> originals = new HashMap<>();
  private final List<Change> changes = new ArrayList<>();

  static String get(Session session, String name) {
    ReplyReader reply = session.call("CONFIG", "GET", name);
    if (reply.elements() < 2) {
      throw new RunException("The server has no setting '" + name + "'");
    }
    return reply.next().next().text();
  }

  /** Fails if the server would not let this setting be changed. */
  static void requireChangeable(Session session, String name) {
    session.call("CONFIG", "SET", name, get(session, name));
  }

  /** {@link #putBack} must follow, even if this fails. */
  synchronized void set(Episode by, Session session, String name, String value) {
    if (!originals.containsKey(name)) {
      originals.put(name, get(session, name));
    }
    changes.add(new Change(by, name, value));
    session.call("CONFIG", "SET", name, value);
  }

  /** Undoes what {@code episode} changed, and records whether that worked. */
  void putBack(Episode episode) {
    if (changesOf(episode).isEmpty()) {
      return;
    }
    try (Session session = episode.connectToHeal()) {
      for (Change change : changesOf(episode).reversed()) {
        undo(session, change);
      }
    } catch (RunException e) {
      episode.healing(false, "a setting could not be put back: " + e.getMessage());
    }
  }

  private synchronized List<Change> changesOf(Episode episode) {
    return changes.stream().filter(change -> change.by().equals(episode)).toList();
  }

  private synchronized void undo(Session session, Change change) {
    changes.remove(change);
    String name = change.name();
    List<Change> others = changes.stream().filter(other -> other.name().equals(name)).toList();
    String wanted = others.isEmpty() ? originals.getOrDefault(name, "") : others.getLast().value();
    session.call("CONFIG", "SET", name, wanted);
    String now = get(session, name);
    change.by().healing(now.equals(wanted), name + " is " + now + " again");
    if (others.isEmpty()) {
      originals.remove(name);
    }
  }
}

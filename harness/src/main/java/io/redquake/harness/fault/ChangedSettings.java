package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.ServerUri;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The server settings that faults have changed. When faults overlap, the newest value that is still
 * wanted applies, and the server's own comes back after the last.
 */
final class ChangedSettings {
  private record Setting(Endpoint.Address node, String name) {}

  private record Change(Episode by, Setting setting, String value) {}

  private final Map<Setting, String> originals = new HashMap<>();
  private final List<Change> changes = new ArrayList<>();

  /** What a killed harness leaves for {@link #putBackFrom}: a line for each change in force. */
  private @Nullable Path journal;

  /** Undoes the changes in a journal that nobody has changed again since, and says which. */
  static List<String> putBackFrom(Path journal, Endpoint target) throws IOException {
    List<String> undone = new ArrayList<>();
    for (String line :
        Files.exists(journal) ? Files.readAllLines(journal).reversed() : List.<String>of()) {
      String[] words = line.split(" ", 4);
      if (words.length < 4) {
        continue;
      }
      boolean isTarget = words[3].equals(target.address().toString());
      try (Session session =
          SocketSession.open(
              isTarget ? target : target.via(ServerUri.hostAndPort(words[3], 1)),
              Stage.REPLY_LIMIT)) {
        if (get(session, words[0]).equals(words[1])) {
          session.call("CONFIG", "SET", words[0], words[2]);
          undone.add(words[0] + " is " + words[2] + " again on " + words[3] + ".");
        }
      }
    }
    Files.deleteIfExists(journal);
    return undone;
  }

  synchronized void keepJournal(Path file) {
    journal = file;
  }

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
    Setting setting = new Setting(by.node().address(), name);
    originals.computeIfAbsent(setting, _ -> get(session, name));
    changes.add(new Change(by, setting, value));
    writeJournal();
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
    Setting setting = change.setting();
    String name = setting.name();
    List<Change> others =
        changes.stream().filter(other -> other.setting().equals(setting)).toList();
    String wanted =
        others.isEmpty() ? originals.getOrDefault(setting, "") : others.getLast().value();
    session.call("CONFIG", "SET", name, wanted);
    String now = get(session, name);
    change.by().healing(now.equals(wanted), name + " is " + now + " again");
    if (others.isEmpty()) {
      originals.remove(setting);
    }
    writeJournal();
  }

  private void writeJournal() {
    try {
      if (journal != null && changes.isEmpty()) {
        Files.deleteIfExists(journal);
      } else if (journal != null) {
        Files.write(
            journal,
            changes.stream()
                .map(it ->
                    "%s %s %s %s"
                        .formatted(
                            it.setting().name(),
                            it.value(),
                            originals.get(it.setting()),
                            it.setting().node()))
                .toList());
      }
    } catch (IOException diskFull) {
      // The run reports a full disk itself, and the setting must still be put back.
    }
  }
}

package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.kit.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a capture's operations ready to send to one server, under one run's prefix. */
final class Encoder {
  /**
   * One operation on the wire.
   *
   * @param script what to load if the server has forgotten it; null unless that is all there is
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Request(byte[] bytes, int replies, ScriptFiles.@Nullable Script script) {}

  private final String prefix;
  private final RunnableScripts scripts;
  private final Reach reach;
  private final int homeDatabase;
  private final SortedSet<String> farReaching = new TreeSet<>();
  private final RespWriter out = new RespWriter();
  private int replies;
  private int database;
  private long storedBytes;
  private long scriptsRun;
  private long scriptsReplaced;

  Encoder(Session session, String keyPrefix, Recording recording, ScriptFiles files) {
    this.prefix = new String(keyPrefix.getBytes(UTF_8), ISO_8859_1);
    this.reach = new Reach(new CapturedKeys(session));
    this.scripts = new RunnableScripts(recording, files, reach, !prefix.isEmpty());
    Matcher home =
        Pattern.compile(" db=([0-9]{1,9}) ")
            .matcher(prefix.isEmpty() ? session.attempt("CLIENT", "INFO").text() : "");
    this.homeDatabase = home.find() ? Integer.parseInt(home.group(1)) : 0;
    this.database = homeDatabase;
  }

  Request encode(Traffic.Unit unit) {
    out.clear();
    replies = 0;
    Traffic.Call first = unit.calls().getFirst();
    ScriptFiles.Script alone =
        unit.form() == Traffic.Form.SINGLE ? scripts.calledBy(first.command) : null;
    boolean byHash = alone != null && databaseOf(first.command) == homeDatabase;
    boolean atomic =
        unit.form() != Traffic.Form.SINGLE || (first.command.callsScript() && !isRun(first));
    if (atomic) {
      write(List.of("MULTI"));
    }
    unit.calls().forEach(call -> add(call, byHash));
    select(homeDatabase);
    if (atomic) {
      write(List.of("EXEC"));
    }
    return new Request(out.toByteArray(), replies, byHash ? alone : null);
  }

  /** The commands that could touch what is not the run's. */
  SortedSet<String> farReaching() {
    return farReaching;
  }

  /** What to load before the run. */
  Collection<ScriptFiles.Script> scripts() {
    return scripts.all();
  }

  /** What the server would hold if no write replaced another. 0 without a prefix. */
  long storedBytes() {
    return storedBytes;
  }

  long scriptsRun() {
    return scriptsRun;
  }

  long scriptsReplaced() {
    return scriptsReplaced;
  }

  private void add(Traffic.Call call, boolean byHash) {
    Logged command = call.command;
    countStored(command);
    call.effects.forEach(this::countStored);
    if (!command.callsScript()) {
      send(command, prefixed(command));
    } else if (isRun(call)) {
      scriptsRun++;
      List<String> words = prefixed(command);
      ScriptFiles.Script script = scripts.calledBy(call.command);
      if (script != null) {
        // Among other commands, a call could not be repeated after NOSCRIPT; so it brings its text.
        words.set(0, (byHash ? "EVALSHA" : "EVAL") + (command.name().endsWith("_RO") ? "_RO" : ""));
        words.set(1, byHash ? script.sha() : script.source());
        if (!prefix.isEmpty()) {
          words.add(prefixOf(command));
        }
      }
      send(command, words);
    } else {
      scriptsReplaced++;
      call.effects.forEach(effect -> send(effect, prefixed(effect)));
    }
  }

  /** Any two arguments may be a new key or element: a name and a value, a score and a member. */
  private void countStored(Logged command) {
    if (!prefix.isEmpty() && reach.keys().writes(command.name())) {
      List<String> words = command.words();
      storedBytes += words.size() / 2 * Footprint.ofKey(prefix.length());
      words.forEach(word -> storedBytes += Footprint.ofContent(word.length()));
    }
  }

  /** Whether the script itself is sent. Otherwise its effects are. */
  private boolean isRun(Traffic.Call call) {
    boolean bringsItsText =
        call.command.name().equals("EVAL") || call.command.name().equals("EVAL_RO");
    return scripts.calledBy(call.command) != null
        || (bringsItsText && prefix.isEmpty() && !call.ranForbidden);
  }

  private List<String> prefixed(Logged command) {
    List<String> words = new ArrayList<>(command.words());
    if (prefix.isEmpty()) {
      return words;
    }
    if (!reach.keys().isKnown(command.name())) {
      throw new RunException(
          "The capture has "
              + Printable.quote(command.bytes(0))
              + ", a command that the server lacks");
    }
    BitSet places = reach.namedBy(command);
    if (Reach.isFar(command, places)) {
      farReaching.add(command.name());
    }
    String own = prefixOf(command);
    places.stream().forEach(place -> words.set(place, own + words.get(place)));
    return words;
  }

  /** All goes to one database, where it can be removed; the keys of the others stay apart. */
  private String prefixOf(Logged command) {
    return command.database() == 0 ? prefix : prefix + "db" + command.database() + "/";
  }

  private void send(Logged command, List<String> words) {
    select(databaseOf(command));
    write(words);
  }

  private int databaseOf(Logged command) {
    return prefix.isEmpty() && command.database() != 0 ? command.database() : homeDatabase;
  }

  /** Every operation returns to the target's own database, so a reconnection changes nothing. */
  private void select(int wanted) {
    if (wanted != database) {
      database = wanted;
      write(List.of("SELECT", String.valueOf(wanted)));
    }
  }

  private void write(List<String> words) {
    replies++;
    out.array(words.size());
    words.forEach(word -> out.bulk(word.getBytes(ISO_8859_1)));
  }
}

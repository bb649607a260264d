package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a capture's operations ready to send to one server, under one run's prefix. */
final class Encoder {
  /** Any other command without a key may reach beyond the run's own. */
  private static final Set<String> HARMLESS_WITHOUT_KEYS =
      Set.of("PING", "ECHO", "TIME", "DBSIZE", "SCAN", "RANDOMKEY", "PUBSUB");

  /**
   * One operation on the wire.
   *
   * @param script what to load if the server has forgotten it; null unless that is all there is
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Request(byte[] bytes, int replies, ScriptFiles.@Nullable Script script) {}

  private final String prefix;
  private final ScriptFiles scripts;
  private final CapturedKeys keys;
  private final int homeDatabase;
  private final SortedSet<String> farReaching = new TreeSet<>();
  private final Set<Path> straying = new HashSet<>();
  private final RespWriter out = new RespWriter();
  private int replies;
  private int database;
  private long scriptsRun;
  private long scriptsReplaced;

  Encoder(Session session, String keyPrefix, ScriptFiles scripts) {
    this.prefix = new String(keyPrefix.getBytes(UTF_8), ISO_8859_1);
    this.scripts = scripts;
    this.keys = new CapturedKeys(session);
    Matcher home =
        Pattern.compile(" db=([0-9]{1,9}) ")
            .matcher(prefix.isEmpty() ? session.attempt("CLIENT", "INFO").text() : "");
    this.homeDatabase = home.find() ? Integer.parseInt(home.group(1)) : 0;
    this.database = homeDatabase;
  }

  /**
   * Must see every operation before any is encoded. On other data, any call of a script may take
   * the branch that one call took in the capture.
   */
  void noteStrayingScripts(Traffic.Unit unit) {
    for (Traffic.Call call : unit.calls()) {
      ScriptFiles.Script script = runnable(call);
      if (script != null && (call.ranForbidden || !(prefix.isEmpty() || keepsToItsKeys(call)))) {
        straying.add(script.file());
      }
    }
  }

  Request encode(Traffic.Unit unit) {
    out.clear();
    replies = 0;
    Traffic.Call first = unit.calls().getFirst();
    ScriptFiles.Script alone = unit.form() == Traffic.Form.SINGLE ? runnable(first) : null;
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

  long scriptsRun() {
    return scriptsRun;
  }

  long scriptsReplaced() {
    return scriptsReplaced;
  }

  private void add(Traffic.Call call, boolean byHash) {
    Logged command = call.command;
    if (!command.callsScript()) {
      send(command, prefixed(command));
    } else if (isRun(call)) {
      scriptsRun++;
      List<String> words = prefixed(command);
      ScriptFiles.Script script = runnable(call);
      if (script != null) {
        // Among other commands, a call could not be repeated after NOSCRIPT; so it brings its text.
        words.set(0, (byHash ? "EVALSHA" : "EVAL") + (command.name().endsWith("_RO") ? "_RO" : ""));
        words.set(1, byHash ? script.sha() : script.source());
      }
      send(command, words);
    } else {
      scriptsReplaced++;
      call.effects.forEach(effect -> send(effect, prefixed(effect)));
    }
  }

  /** Whether the script itself is sent. Otherwise its effects are. */
  private boolean isRun(Traffic.Call call) {
    boolean bringsItsText =
        call.command.name().equals("EVAL") || call.command.name().equals("EVAL_RO");
    return runnable(call) != null || (bringsItsText && prefix.isEmpty() && !call.ranForbidden);
  }

  private ScriptFiles.@Nullable Script runnable(Traffic.Call call) {
    ScriptFiles.Script script = scripts.calledBy(call.command);
    return script == null || straying.contains(script.file()) ? null : script;
  }

  /** A key that a script names by itself would escape the prefix. */
  private boolean keepsToItsKeys(Traffic.Call call) {
    List<String> declared =
        keys.placesIn(call.command).stream().mapToObj(call.command.words()::get).toList();
    for (Logged effect : call.effects) {
      BitSet places = namedBy(effect);
      if (reachesFar(effect, places)
          || !places.stream().mapToObj(effect.words()::get).allMatch(declared::contains)) {
        return false;
      }
    }
    return true;
  }

  private List<String> prefixed(Logged command) {
    List<String> words = new ArrayList<>(command.words());
    if (prefix.isEmpty()) {
      return words;
    }
    if (!keys.isKnown(command.name())) {
      throw new RunException(
          "The capture has "
              + Printable.quote(command.bytes(0))
              + ", a command that the server lacks");
    }
    BitSet places = namedBy(command);
    if (reachesFar(command, places)) {
      farReaching.add(command.name());
    }
    // All goes to one database, where it can be removed; the keys of the others stay apart.
    String own = prefix + (command.database() == 0 ? "" : "db" + command.database() + "/");
    places.stream().forEach(place -> words.set(place, own + words.get(place)));
    return words;
  }

  /** The places of keys, and of the channels and patterns that need the prefix as keys do. */
  private BitSet namedBy(Logged command) {
    BitSet places = (BitSet) keys.placesIn(command).clone();
    int size = command.words().size();
    if (command.name().endsWith("PUBLISH") && size > 1) {
      places.set(1);
    }
    for (int place = 3; command.name().startsWith("SORT") && place < size; place++) {
      if (Set.of("BY", "GET").contains(command.keyword(place - 1))
          && command.words().get(place).contains("*")) {
        places.set(place);
      }
    }
    return places;
  }

  private static boolean reachesFar(Logged command, BitSet places) {
    String name = command.name();
    return (places.isEmpty() && !command.callsScript() && !HARMLESS_WITHOUT_KEYS.contains(name))
        || name.equals("MOVE")
        || (name.equals("COPY")
            && command.words().stream().skip(3).anyMatch("DB"::equalsIgnoreCase));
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

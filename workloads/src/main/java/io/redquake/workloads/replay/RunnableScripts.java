package io.redquake.workloads.replay;

import io.redquake.workloads.replay.CapturedKeys.Places;
import io.redquake.workloads.replay.ScriptFiles.Script;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which of the user's scripts may be run, and with what text. The others are sent as their effects.
 * On other data, any call of a script may take any of its branches.
 */
final class RunnableScripts {
  private static final Pattern COMMAND_NAME = Pattern.compile("[\\w.]{1,40}");

  /** A word in quotes, which is sure to be a command if it is the first argument of a call. */
  private static final Pattern QUOTED_WORD =
      Pattern.compile("(\\.p?call\\s*\\(\\s*)?['\"](" + COMMAND_NAME + ")['\"]");

  private final ScriptFiles files;
  private final Reach reach;
  private final boolean confined;
  private final Map<Script, Set<String>> commandsSeen = new HashMap<>();
  private final Set<Script> straying = new HashSet<>();
  private final Map<Script, Script> sentAs = new HashMap<>();

  /** {@code confined} is whether the run has a key prefix. */
  RunnableScripts(Recording recording, ScriptFiles files, Reach reach, boolean confined) {
    this.files = files;
    this.reach = reach;
    this.confined = confined;
    if (!files.isEmpty()) {
      recording.reread(unit -> unit.calls().forEach(this::note));
    }
    commandsSeen.keySet().removeAll(straying);
    commandsSeen.forEach(confined ? this::guard : (script, _) -> sentAs.put(script, script));
  }

  /** Null unless the command calls one. Under a prefix, that must be its last argument. */
  @Nullable Script calledBy(Logged command) {
    return sentAs.get(files.calledBy(command));
  }

  Collection<Script> all() {
    return sentAs.values();
  }

  private void note(Traffic.Call call) {
    Script script = files.calledBy(call.command);
    if (script != null) {
      Set<String> seen = commandsSeen.computeIfAbsent(script, _ -> new HashSet<>());
      call.effects.forEach(effect -> seen.add(effect.name()));
      if (call.ranForbidden || (confined && !keepsToItsKeys(call))) {
        straying.add(script);
      }
    }
  }

  /** A name that a script makes of a prefixed key would not be the one that other commands get. */
  private boolean keepsToItsKeys(Traffic.Call call) {
    List<String> declared =
        reach.namedBy(call.command).stream().mapToObj(call.command.words()::get).toList();
    for (Logged effect : call.effects) {
      BitSet places = reach.namedBy(effect);
      if (!places.stream().mapToObj(effect.words()::get).allMatch(declared::contains)) {
        return false;
      }
    }
    return true;
  }

  /** Leaves the script out if it is known to use a command that the guard would refuse. */
  private void guard(Script script, Set<String> seen) {
    Set<String> needed = new HashSet<>(seen);
    Set<String> possible = new HashSet<>(seen);
    for (Matcher word = QUOTED_WORD.matcher(script.source()); word.find(); ) {
      String name = word.group(2).toUpperCase(Locale.ROOT);
      possible.add(name);
      if (word.group(1) != null) {
        needed.add(name);
      }
    }
    Map<String, Places> listed = new TreeMap<>();
    possible.stream()
        .filter(COMMAND_NAME.asMatchPredicate())
        .forEach(name -> reach.alwaysConfining(name).ifPresent(places -> listed.put(name, places)));
    if (listed.keySet().containsAll(needed)) {
      sentAs.put(script, Script.of(ScriptGuard.around(script.source(), listed)));
    }
  }
}

package io.redquake.workloads.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.kit.KeyPlaces;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the server says of a user's commands: which words are keys, and which commands do harm. */
final class CommandFacts {
  /** They reach beyond their keys, though no flag says so. */
  private static final Set<String> FAR_REACHING =
      Set.of("SCRIPT FLUSH", "SCRIPT KILL", "FUNCTION KILL", "MOVE", "MIGRATE");

  private static final Set<String> HARMLESS =
      Set.of("CONFIG GET", "SLOWLOG GET", "SLOWLOG LEN", "CLIENT LIST");
  private static final Set<String> RUNS_LUA = Set.of("EVAL", "EVALSHA", "FCALL");

  /** A call in Lua with a literal name, and its first argument if that begins with a literal. */
  private static final Pattern LUA_CALL =
      Pattern.compile(
          "\\b(?:redis|server)\\.p?call\\s*\\(\\s*['\"](\\w+)['\"]\\s*(,\\s*(?:['\"]([^'\"]*))?)?");

  /** From COMMAND INFO. */
  private record Traits(Set<String> flags, boolean takesKeys, boolean hasSubcommands) {}

  private final Session session;
  private final String prefix;
  private final long[] sample;

  /** {@code sample} holds some value of each variable. */
  CommandFacts(Session session, String prefix, long[] sample) {
    this.session = session;
    this.prefix = prefix;
    this.sample = sample;
  }

  BitSet keyPlaces(Request request) {
    if (request.lua() == null) {
      return KeyPlaces.of(
          session, request.words().stream().map(word -> word.render(prefix, sample)).toList());
    }
    BitSet places = new BitSet();
    places.set(0, request.luaKeys());
    return places;
  }

  /** Why a request, with its prefixes put on, is not safe on somebody's server. */
  Optional<String> harmOf(Request request) {
    Lua lua = request.lua();
    String name = request.name();
    Traits info = lua == null ? infoOf(request) : new Traits(Set.of(), true, false);
    String fullName =
        info.hasSubcommands || !info.takesKeys ? name + " " + request.keyword(1) : name;
    if (HARMLESS.contains(fullName)) {
      return Optional.empty();
    }
    BitSet keys = keyPlaces(request);
    boolean writes = lua != null || info.flags.contains("write") || RUNS_LUA.contains(name);
    if (info.hasSubcommands
        || info.flags.contains("admin")
        || FAR_REACHING.contains(fullName)
        || (info.flags.contains("write") && keys.isEmpty())) {
      return Optional.of(fullName.strip() + " reaches beyond the run's own keys");
    }
    if (name.endsWith("PUBLISH") && request.words().size() > 1 && !isOwn(request.words().get(1))) {
      return Optional.of(name + " goes to a channel that does not begin with ${prefix}");
    }
    if (writes && keys.stream().anyMatch(place -> !isOwn(request.words().get(place)))) {
      return Optional.of(
          (lua == null ? name : "Lua") + " may write to a key without the run's prefix");
    }
    Optional<String> source = sourceOf(request);
    if (source.isEmpty() && RUNS_LUA.contains(name)) {
      return Optional.of(name + " runs Lua that the scenario does not show");
    }
    return source.flatMap(this::harmOfLua);
  }

  /** Those that a server refuses when it is full: the request's own, or the calls in its Lua. */
  List<String> commandsThatUseMemory(Request request) {
    return sourceOf(request)
        .map(source ->
            LUA_CALL.matcher(source).results().map(call -> call.group(1).toUpperCase(Locale.ROOT)))
        .orElseGet(() -> Stream.of(request.name()))
        .distinct()
        .filter(name -> info(name).flags.contains("denyoom"))
        .toList();
  }

  private Optional<String> sourceOf(Request request) {
    if (request.name().equals("EVAL") && request.words().size() > 1) {
      return Optional.of(new String(request.words().get(1).render(prefix, sample), UTF_8));
    }
    return Optional.ofNullable(request.lua()).map(lua -> lua.sourceFor(prefix));
  }

  /** What can be seen without running it: a write with a literal key that lacks the prefix. */
  private Optional<String> harmOfLua(String source) {
    for (Matcher call = LUA_CALL.matcher(source); call.find(); ) {
      String name = call.group(1).toUpperCase(Locale.ROOT);
      String literal = call.group(3);
      Traits info = info(name);
      boolean isForeign = literal != null && (prefix.isEmpty() || !literal.startsWith(prefix));
      if (info.flags.contains("write") && (!info.takesKeys || isForeign)) {
        return Optional.of(
            "Lua calls " + name + " outside the run's keys; begin key names with ${prefix}");
      }
      if (name.endsWith("PUBLISH") && isForeign) {
        return Optional.of("Lua publishes to a channel that does not begin with ${prefix}");
      }
    }
    return Optional.empty();
  }

  private boolean isOwn(Word key) {
    return !prefix.isEmpty() && key.beginsWithPrefix();
  }

  /** Of the subcommand, where it is named; one that is not known keeps its container's. */
  private Traits infoOf(Request request) {
    Traits info = info(request.name());
    if (!info.hasSubcommands || request.keyword(1).isEmpty()) {
      return request.words().size() == 1 ? new Traits(info.flags, info.takesKeys, false) : info;
    }
    return info(request.name() + "|" + request.keyword(1));
  }

  private Traits info(String name) {
    ReplyReader reply = session.call("COMMAND", "INFO", name.toLowerCase(Locale.ROOT));
    Set<String> flags = new HashSet<>();
    if (reply.elements() == 0 || reply.next().isNull()) {
      return new Traits(flags, false, false);
    }
    int fields = reply.elements();
    boolean takesKeys = false;
    boolean hasSubcommands = false;
    for (int field = 0; field < fields; field++) {
      ReplyReader value = reply.nextDetached();
      while (field == 2 && value.hasNext()) {
        flags.add(value.next().text());
      }
      takesKeys |= field == 3 && value.longOr(0) > 0;
      hasSubcommands |= field == 9 && value.elements() > 0;
    }
    return new Traits(flags, takesKeys || flags.contains("movablekeys"), hasSubcommands);
  }
}

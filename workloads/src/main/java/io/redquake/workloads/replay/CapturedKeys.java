package io.redquake.workloads.replay;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.kit.KeyPlaces;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys among millions of captured commands, from a few questions to the server. */
public final class CapturedKeys {
  /** A keyword or a count, on which the places of a command's keys may depend. */
  private static final Pattern SHAPING_WORD = Pattern.compile("[a-zA-Z]{1,14}|[0-9]{1,3}");

  private static final int MOST_SHAPES = 100_000;

  /** Where a command's keys are; {@code last} counts from the end if it is negative. */
  record Places(long first, long last, long step) {}

  /** From COMMAND INFO. {@code fixed} is null if the places depend on the arguments. */
  private record Spec(@Nullable Places fixed, boolean writes) {}

  private final Session session;
  private final Map<String, Optional<Spec>> specs = new HashMap<>();
  private final Map<List<String>, BitSet> byShape = new HashMap<>();

  public CapturedKeys(Session session) {
    this.session = session;
  }

  /** Which words are keys. The caller must not change the result. */
  public BitSet placesIn(Logged command) {
    List<String> words = command.words();
    BitSet places = new BitSet();
    if (command.callsScript()) {
      int count = words.get(2).matches("[0-9]{1,9}") ? Integer.parseInt(words.get(2)) : 0;
      places.set(3, Math.min(words.size(), 3 + count));
      return places;
    }
    Places fixed = fixedPlaces(command.name()).orElse(null);
    if (fixed == null) {
      return isKnown(command.name()) ? asked(command) : places;
    }
    long last = Math.min(fixed.last < 0 ? words.size() + fixed.last : fixed.last, words.size() - 1);
    for (long place = fixed.first; place <= last; place += fixed.step) {
      places.set((int) place);
    }
    return places;
  }

  /** Empty for a command that has no keys, or has them where its arguments say. */
  Optional<Places> fixedPlaces(String name) {
    return specOf(name).map(Spec::fixed);
  }

  boolean writes(String name) {
    return specOf(name).filter(Spec::writes).isPresent();
  }

  boolean isKnown(String name) {
    return specOf(name).isPresent();
  }

  private BitSet asked(Logged command) {
    List<String> shape =
        IntStream.range(0, command.words().size())
            .mapToObj(i ->
                i == 0 || SHAPING_WORD.matcher(command.words().get(i)).matches()
                    ? command.keyword(i)
                    : "")
            .toList();
    if (byShape.size() >= MOST_SHAPES) {
      byShape.clear();
    }
    return byShape.computeIfAbsent(
        shape,
        _ ->
            KeyPlaces.of(
                session, IntStream.range(0, shape.size()).mapToObj(command::bytes).toList()));
  }

  private Optional<Spec> specOf(String name) {
    return specs.computeIfAbsent(name, this::askForSpec);
  }

  private Optional<Spec> askForSpec(String name) {
    ReplyReader reply = session.attempt("COMMAND", "INFO", name.toLowerCase(Locale.ROOT));
    if (reply.isError()) {
      throw new RunException(
          "Only COMMAND INFO can tell which words are keys, and the server refused it: "
              + reply.text());
    }
    if (reply.elements() == 0 || reply.next().isNull()) {
      return Optional.empty();
    }
    Set<String> flags = new HashSet<>();
    // Past the name and the arity, to the flags.
    for (int left = reply.next().next().next().elements(); left > 0; left--) {
      flags.add(reply.next().text());
    }
    Places places =
        new Places(
            reply.next().longOr(0), reply.next().longOr(0), Math.max(1, reply.next().longOr(1)));
    boolean fixed = !flags.contains("movablekeys") && places.first > 0;
    return Optional.of(new Spec(fixed ? places : null, flags.contains("write")));
  }
}

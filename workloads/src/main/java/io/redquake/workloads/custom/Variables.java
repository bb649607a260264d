package io.redquake.workloads.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.kit.Rng;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Spelling;
import io.redquake.workloads.settings.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The {@code vars} of a workload, and those that are always there. Each has a place in a draw. */
final class Variables {
  /** Not a variable with a place: its text is put in when a run begins. */
  static final String PREFIX = "prefix";

  static final int CONNECTION = 0;

  /** Only in an invariant: operations that succeeded, and those that may have too. */
  static final int SUCCEEDED = 1;

  static final int ATTEMPTED = 2;
  static final int FIRST_OWN = 3;

  private static final Type<Range> SIZE = Range.of(Type.bytes(0, 100L << 20));
  private static final Type<Range> NUMBERS = Range.of(Type.count(0, 1_000_000_000_000_000L));

  private final List<String> names =
      new ArrayList<>(List.of("connection", "succeeded", "attempted"));
  private final List<Variable> variables =
      new ArrayList<>(Collections.nCopies(FIRST_OWN, new Variable.Given()));

  Variables(Settings entry) {
    entry
        .node("vars")
        .map(node -> node.asMap("vars"))
        .orElse(Map.of())
        .forEach((name, node) -> {
          if (!name.matches("[\\p{L}\\p{N}_-]+")) {
            throw node.problem(
                "a variable's name has only letters, digits, '_' and '-', unlike '" + name + "'");
          }
          if (name.equals(PREFIX) || names.contains(name)) {
            throw node.problem("the variable '" + name + "' is built in; choose another name");
          }
          names.add(name);
          variables.add(read(name, node, entry.folder()));
        });
  }

  /** The place of a variable that is named at {@code where}. */
  int placeOf(String name, Node where, boolean inInvariant) {
    int place = names.indexOf(name);
    if (place < 0) {
      List<String> valid = Stream.concat(names.stream(), Stream.of(PREFIX)).toList();
      throw where.problem(Spelling.unknown("variable", name, valid));
    }
    if ((place == SUCCEEDED || place == ATTEMPTED) && !inInvariant) {
      throw where.problem("'" + name + "' is known only in an invariant");
    }
    return place;
  }

  int size() {
    return variables.size();
  }

  Variable get(int place) {
    return variables.get(place);
  }

  /** Starts all anew for a run. The result makes one thread's sources of draws, by place. */
  Function<Rng, LongSupplier[]> start() {
    List<Function<Rng, LongSupplier>> started = variables.stream().map(Variable::start).toList();
    return rng -> started.stream().map(each -> each.apply(rng)).toArray(LongSupplier[]::new);
  }

  private static Variable read(String name, Node node, Path folder) {
    return node instanceof Node.Mapping
        ? new Settings(name, node, folder).readWhole(settings -> readKind(name, settings))
        : oneOf(name, node);
  }

  private static Variable readKind(String name, Settings settings) {
    List<Variable> kinds = new ArrayList<>();
    Type<KeyChoice.Distribution> distributions = Type.choice(KeyChoice.Distribution.class);
    for (String kind : distributions.choices()) {
      settings
          .find(kind, NUMBERS)
          .ifPresent(range ->
              kinds.add(chosen(settings, kind, distributions.parser().apply(kind), range)));
    }
    settings
        .find("unique", Type.count(0, Long.MAX_VALUE / 2))
        .map(Variable.Unique::new)
        .ifPresent(kinds::add);
    settings.node("one-of").ifPresent(options -> kinds.add(oneOf(name, options)));
    settings.find("bytes", SIZE).ifPresent(size -> kinds.add(new Variable.Noise(size, false)));
    settings.find("letters", SIZE).ifPresent(size -> kinds.add(new Variable.Noise(size, true)));
    if (kinds.size() != 1) {
      // A misspelt kind is the likelier cause, and has the better message.
      settings.readWhole(_ -> kinds);
      throw settings.problem(
          name, "the variable '" + name + "' must be of one kind, such as {uniform: 100}");
    }
    return kinds.getFirst();
  }

  /** A single number is a count, of the values from 0. */
  private static Variable chosen(
      Settings settings, String key, KeyChoice.Distribution distribution, Range range) {
    boolean isCount = !Range.hasTwoEnds(settings.node(key).orElseThrow().asText(key));
    long count = isCount ? range.max() : range.max() - range.min() + 1;
    if (count < 1 || count > Integer.MAX_VALUE) {
      throw settings.problem(key, "'" + key + "' must span from 1 to 2147483647 values");
    }
    return new Variable.Chosen(
        isCount ? 0 : range.min(),
        KeyChoice.shaped(settings, (int) count, distribution),
        settings.get("write-ratio", Type.SHARE, 0.1));
  }

  private static Variable oneOf(String name, Node options) {
    if (options.asList().isEmpty()) {
      throw options.problem("the variable '" + name + "' has no values");
    }
    return new Variable.OneOf(
        options.asList().stream().map(option -> option.asText(name).getBytes(UTF_8)).toList());
  }
}

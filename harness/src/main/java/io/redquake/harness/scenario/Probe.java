package io.redquake.harness.scenario;

import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.UsageException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which keys one mapping of a scenario takes, by letting the real reader read a made-up
 * scenario and seeing what it asks for.
 *
 * @param reading reads a scenario in which this mapping has the given values
 */
record Probe(Function<Map<String, Object>, Settings> reading, Map<String, Object> values) {
  /** For keys without which a reader stops; one of these suits each of them. */
  private static final List<String> SAMPLES = List.of("1s", "1", "GET", "GET k", "reset", "max<1s");

  static Probe scenario() {
    return new Probe(Probe::readScenario, Map.of());
  }

  Probe with(String key, Object value) {
    Map<String, Object> more = new HashMap<>(values);
    more.put(key, value);
    return new Probe(reading, more);
  }

  /** The mapping, or the one item of the list, that is under {@code key}. */
  Probe enter(String key) {
    return new Probe(
        inner -> Objects.requireNonNull(with(key, inner).key(key).section()).read().getFirst(),
        Map.of());
  }

  /** Those asked for until the reader stopped. */
  List<Settings.Key> keys() {
    return List.copyOf(reading.apply(values).keys());
  }

  /** With sample values that take the reader as far as any can. */
  Probe completed() {
    Settings read = reading.apply(values);
    if (read.wasReadToTheEnd()) {
      return this;
    }
    return List.copyOf(read.keys()).reversed().stream()
        .filter(key -> !values.containsKey(key.name()))
        .flatMap(key -> samples(key.type()).stream().map(sample -> with(key.name(), sample)))
        .filter(next -> next.getsFurtherThan(read))
        .findFirst()
        .map(Probe::completed)
        .orElse(this);
  }

  private boolean getsFurtherThan(Settings before) {
    Settings read = reading.apply(values);
    return read.wasReadToTheEnd() || progress(read) > progress(before);
  }

  private static int progress(Settings read) {
    return read.keys().stream().mapToInt(key -> key.required() ? 2 : 1).sum();
  }

  private Settings.Key key(String name) {
    return keys().stream().filter(key -> key.name().equals(name)).findFirst().orElseThrow();
  }

  private static List<String> samples(@Nullable Type<?> type) {
    return type == null || type.choices().isEmpty() ? SAMPLES : type.choices();
  }

  private static Settings readScenario(Map<String, Object> values) {
    Draft draft = new Draft(Node.of("probe", values), "probe", Path.of(""), Map.of(), List.of());
    Settings scenario = new Settings("the scenario", draft.root(), draft.folder());
    try {
      var _ = ScenarioReader.read(draft, scenario);
    } catch (UsageException stopped) {
      // How far it came is the answer.
    }
    return scenario;
  }
}

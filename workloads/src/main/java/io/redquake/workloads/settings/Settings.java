package io.redquake.workloads.settings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One mapping of a scenario, read key by key. Asking for a key is what declares it: keys that
 * nobody asked for are errors, and the resolved scenario and the schema come from the questions.
 */
public final class Settings {
  /**
   * A key that was asked for.
   *
   * @param type null for a list or a mapping
   * @param fallback the default, as text
   * @param section if its value is read as settings of its own
   */
  public record Key(
      String name,
      @Nullable Type<?> type,
      @Nullable String fallback,
      boolean required,
      @Nullable Section section) {}

  /**
   * A nested mapping, or a list of them.
   *
   * @param read those whose reading has begun
   */
  public record Section(String shorthand, boolean repeated, List<Settings> read) {}

  private final Node source;
  private final Path folder;
  private final Map<String, Node> given = new LinkedHashMap<>();
  private final Map<String, Node> overrides = new HashMap<>();
  private final Map<String, Key> asked = new LinkedHashMap<>();
  private final Map<String, Object> resolved = new LinkedHashMap<>();
  private boolean readToTheEnd;

  /** Reads a mapping whose relative file names start from {@code folder}. */
  public Settings(String name, Node mapping, Path folder) {
    this.source = mapping;
    this.folder = folder;
    mapping
        .asMap(name)
        .forEach((key, value) -> {
          if (given.put(normalName(key), value) != null) {
            throw value.problem("'" + key + "' is given twice");
          }
        });
  }

  /** Settings from Java values, as {@link Node#of} takes them. */
  public static Settings of(Map<String, ?> values) {
    return new Settings("settings", Node.of("settings", values), Path.of(""));
  }

  /** A key in the one spelling that is compared: lower case, with hyphens. */
  public static String normalName(String key) {
    return key.strip().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public <T> T get(String name, Type<T> type, T fallback) {
    T value = find(name, type).orElse(fallback);
    asked.put(name, new Key(name, type, type.printer().apply(fallback), false, null));
    resolved.put(name, type.printer().apply(value));
    return value;
  }

  public <T> Optional<T> find(String name, Type<T> type) {
    Optional<T> value = lookUp(name, type).map(node -> type.read(name, node));
    value.ifPresent(present -> resolved.put(name, type.printer().apply(present)));
    return value;
  }

  public <T> T require(String name, Type<T> type) {
    T value = find(name, type).orElseThrow(() -> missing(name, type.description()));
    asked.put(name, new Key(name, type, null, true, null));
    return value;
  }

  /** A value of any shape, which goes into the resolved scenario as it is. */
  public Optional<Node> node(String name) {
    Optional<Node> node = lookUp(name, null);
    node.ifPresent(present -> resolved.put(name, present.plain()));
    return node;
  }

  /** Reads a nested mapping, or an empty one if there is none. */
  public <T> T section(String name, String shorthand, Function<Settings, T> reader) {
    Node node = lookUp(name, null).orElse(Node.of(source.origin(), Map.of()));
    Settings section = nested(name, declareSection(name, shorthand, false), node);
    T value = section.readWhole(reader);
    resolved.put(name, section.resolved);
    return value;
  }

  /**
   * Reads each mapping of a list.
   *
   * @param shorthand the key that a single value stands for, or empty
   */
  public <T> List<T> sections(String name, String shorthand, Function<Settings, T> reader) {
    List<T> values = new ArrayList<>();
    List<Object> plain = new ArrayList<>();
    List<Node> items = lookUp(name, null).map(Node::asList).orElse(List.of());
    Section list = declareSection(name, shorthand, true);
    for (Node item : items) {
      Settings section = nested(name, list, item);
      values.add(section.readWhole(reader));
      plain.add(section.resolved);
    }
    if (!plain.isEmpty()) {
      resolved.put(name, plain);
    }
    return List.copyOf(values);
  }

  /** Runs {@code reader}, and then rejects any key that it did not ask for. */
  public <T> T readWhole(Function<Settings, T> reader) {
    T value = reader.apply(this);
    readToTheEnd = true;
    given.forEach((name, node) -> {
      if (!asked.containsKey(name)) {
        throw node.problem(describeUnknown(name));
      }
    });
    return value;
  }

  /** Puts {@code value} in the place of a key, if that key is asked for. */
  public void override(String name, Node value) {
    overrides.put(name, value);
  }

  /** Changes what the resolved scenario says, as for a secret or a file that is read in. */
  public void resolveAs(String name, @Nullable Object plainValue) {
    resolved.compute(name, (_, _) -> plainValue);
  }

  public boolean has(String name) {
    return given.containsKey(name);
  }

  /** The folder that relative file names start from. */
  public Path folder() {
    return folder;
  }

  /** The absolute path of a file that a scenario or flag names. It may begin with {@code ~/}. */
  public Path file(String name) {
    Path file =
        name.startsWith("~/")
            ? Path.of(System.getProperty("user.home"), name.substring(2))
            : folder.resolve(name);
    // A flag's path starts from the working folder, wherever the scenario is.
    boolean fromHere = !Files.exists(file) && Files.exists(Path.of(name));
    return (fromHere ? Path.of(name) : file).toAbsolutePath().normalize();
  }

  /** A problem with one key, or with the whole mapping if that key is not given. */
  public UsageException problem(String name, String message) {
    return new UsageException(origin(name) + ": " + message);
  }

  /** Where a key was written, or where the mapping was if that key is not given. */
  public String origin(String name) {
    return overrides.getOrDefault(name, given.getOrDefault(name, source)).origin();
  }

  /** The error for a key that must be there. A misspelling is the likelier cause. */
  public UsageException missing(String name, String description) {
    for (Map.Entry<String, Node> entry : given.entrySet()) {
      if (!asked.containsKey(entry.getKey()) && Spelling.isClose(entry.getKey(), name)) {
        return entry
            .getValue()
            .problem("unknown key '" + entry.getKey() + "'; did you mean '" + name + "'?");
      }
    }
    return source.problem("'" + name + "' is missing; it must be " + description);
  }

  public Collection<Key> keys() {
    return asked.values();
  }

  /** Whether its reader has returned, and so {@link #keys} has all that it asks for. */
  public boolean wasReadToTheEnd() {
    return readToTheEnd;
  }

  /** All that was read, defaults included, as maps, lists and strings. */
  public Map<String, Object> resolved() {
    return resolved;
  }

  /** What follows a colon was meant as a value, and may be a password. */
  private String describeUnknown(String name) {
    int colon = name.indexOf(':');
    return colon < 0
        ? Spelling.unknown("key", name, asked.keySet())
        : "YAML reads '%s...' as one key; write 'key: value', with a space after the colon"
            .formatted(name.substring(0, colon + 1));
  }

  private Optional<Node> lookUp(String name, @Nullable Type<?> type) {
    asked.put(name, new Key(name, type, null, false, null));
    return Optional.ofNullable(overrides.getOrDefault(name, given.get(name)));
  }

  private Section declareSection(String name, String shorthand, boolean repeated) {
    Section section = new Section(shorthand, repeated, new ArrayList<>());
    asked.put(name, new Key(name, null, null, false, section));
    return section;
  }

  private Settings nested(String name, Section section, Node node) {
    String shorthand = section.shorthand();
    boolean isShort = node instanceof Node.Scalar && !node.isBlank() && !shorthand.isEmpty();
    Settings nested =
        new Settings(
            name, isShort ? Node.of(node.origin(), Map.of(shorthand, node)) : node, folder);
    section.read().add(nested);
    return nested;
  }
}

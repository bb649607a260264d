package io.redquake.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.QuotedWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies the arguments of {@code redis-server}: an optional file, then {@code --name value}. */
public final class ConfigLoader {
  private static final int MAX_INCLUDE_DEPTH = 16;
  private static final String BYTE_ORDER_MARK = asBytes("\uFEFF");

  private final Config config;
  private final Set<Setting<?>> seen = new HashSet<>();

  private ConfigLoader(Config config) {
    this.config = config;
  }

  /** Returns the file, if one was named. Throws {@link ConfigException} with the place. */
  public static @Nullable Path load(Config config, List<String> arguments) {
    ConfigLoader loader = new ConfigLoader(config);
    Path file = null;
    int at = 0;
    if (!arguments.isEmpty() && !arguments.getFirst().startsWith("--")) {
      file = Path.of(arguments.get(at++)).toAbsolutePath();
      loader.readFile(file, 0);
    }
    while (at < arguments.size()) {
      at = loader.readOption(arguments, at);
    }
    return file;
  }

  /** A path from a setting, whose text has one character a byte. */
  public static Path toPath(String text) {
    return Path.of(new String(text.getBytes(ISO_8859_1), UTF_8));
  }

  /** Text as the server holds it: one character for each byte of its UTF-8. */
  public static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  private int readOption(List<String> arguments, int start) {
    String option = arguments.get(start);
    if (!option.startsWith("--")) {
      throw new ConfigException("Expected an option such as --port after the file: " + option);
    }
    // A shell script may pass "--name value" as one argument.
    List<String> words = split(asBytes(option.substring(2)), "An option");
    int at = start + 1;
    // A first value may itself begin with two hyphens, but a bare --save means no save points.
    while (at < arguments.size()
        && (!arguments.get(at).startsWith("--")
            || (words.size() == 1 && !option.equalsIgnoreCase("--save")))) {
      words.add(asBytes(arguments.get(at++)));
    }
    if (words.size() == 1 && option.equalsIgnoreCase("--save")) {
      words.add("");
    }
    apply(words, "The command line", 0);
    return at;
  }

  static List<String> readLines(Path file) {
    String text;
    try {
      text = Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      String reason = e instanceof NoSuchFileException ? "no such file" : e.toString();
      throw new ConfigException("Cannot read " + file + ": " + reason, e);
    }
    if (text.indexOf(0) >= 0) {
      throw new ConfigException(file + " has zero bytes in it; save it as UTF-8, not UTF-16");
    }
    int start = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
    return text.substring(start).lines().toList();
  }

  private void readFile(Path file, int depth) {
    if (depth > MAX_INCLUDE_DEPTH) {
      throw new ConfigException(file + " includes itself");
    }
    int number = 0;
    for (String line : readLines(file)) {
      String place = file + ", line " + ++number;
      if (!line.isBlank() && !line.strip().startsWith("#")) {
        apply(split(line, place), place, depth);
      }
    }
  }

  private static List<String> split(String line, String place) {
    List<String> words = QuotedWords.split(line);
    if (words == null) {
      throw new ConfigException(place + ": unbalanced quotes");
    }
    return new ArrayList<>(words);
  }

  private void apply(List<String> words, String place, int depth) {
    String name = words.isEmpty() ? "" : words.getFirst();
    if (name.equalsIgnoreCase("include") && words.size() == 2) {
      readFile(toPath(words.get(1)), depth + 1);
      return;
    }
    try {
      Consumer<List<String>> directive =
          config.directives.getOrDefault(
              name.toLowerCase(Locale.ROOT), values -> set(name, values));
      directive.accept(words.subList(Math.min(1, words.size()), words.size()));
    } catch (ConfigException e) {
      throw new ConfigException(place + ": '" + name + "': " + e.getMessage(), e);
    }
  }

  private void set(String name, List<String> values) {
    Setting<?> setting = config.find(name);
    if (setting == null) {
      throw new ConfigException("not a setting of this server");
    }
    if (values.isEmpty() || (values.size() > 1 && !setting.takesManyWords())) {
      throw new ConfigException("wrong number of arguments");
    }
    String value = String.join(" ", values);
    if (setting.isAccumulating() && !seen.add(setting) && !value.isEmpty()) {
      value = (setting.text() + " " + value).strip();
    }
    setting.parse(value);
  }
}

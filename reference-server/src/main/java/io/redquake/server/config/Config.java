package io.redquake.server.config;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All settings by name. Each part of the server declares its own while it is constructed; the file
 * and the command line are applied afterwards.
 */
public final class Config {
  private static final Map<String, Long> UNITS =
      Map.of(
          "", 1L,
          "b", 1L,
          "k", 1_000L,
          "kb", 1L << 10,
          "m", 1_000_000L,
          "mb", 1L << 20,
          "g", 1_000_000_000L,
          "gb", 1L << 30);

  private final Map<String, Setting<?>> settings = new TreeMap<>();
  final Map<String, Consumer<List<String>>> directives = new HashMap<>();

  public Setting<Boolean> bool(String name, boolean initial) {
    return custom(name, initial, Config::parseBoolean, value -> value ? "yes" : "no");
  }

  public Setting<Integer> integer(String name, int initial, int min, int max) {
    return custom(name, initial, text -> (int) within(parseLong(text), min, max), Object::toString);
  }

  public Setting<Long> number(String name, long initial, long min, long max) {
    return custom(name, initial, text -> within(parseLong(text), min, max), Object::toString);
  }

  /** A number of bytes, which may carry a unit such as {@code mb}. */
  public Setting<Long> memory(String name, long initial, long min, long max) {
    return custom(name, initial, text -> within(parseMemory(text), min, max), Object::toString);
  }

  public Setting<String> text(String name, String initial) {
    return custom(name, initial, Function.identity(), Function.identity());
  }

  /** One of an enum's constants, spelt in lower case with hyphens. */
  public <E extends Enum<E>> Setting<E> choice(String name, E initial) {
    return custom(
        name, initial, text -> parseChoice(initial.getDeclaringClass(), text), Config::spell);
  }

  /** The parser throws {@link ConfigException} with the reason. */
  public <T> Setting<T> custom(
      String name, T initial, Function<String, T> parser, Function<T, String> formatter) {
    Setting<T> setting = new Setting<>(this, name, initial, parser, formatter);
    register(name, setting);
    return setting;
  }

  /** A line of the file that is no setting. The action gets the words after its name. */
  public void directive(String name, Consumer<List<String>> action) {
    directives.put(name, action);
  }

  void register(String name, Setting<?> setting) {
    if (settings.put(name, setting) != null) {
      throw new IllegalStateException("The setting " + name + " is declared twice");
    }
  }

  public @Nullable Setting<?> find(String name) {
    return settings.get(name.toLowerCase(Locale.ROOT));
  }

  /** By name and by alias, in order. */
  public Map<String, Setting<?>> all() {
    return Collections.unmodifiableMap(settings);
  }

  public static long parseMemory(String text) {
    int digits = 0;
    while (digits < text.length() && text.charAt(digits) >= '0' && text.charAt(digits) <= '9') {
      digits++;
    }
    Long unit = UNITS.get(text.substring(digits).toLowerCase(Locale.ROOT));
    if (unit == null) {
      throw new ConfigException("argument must be a memory value");
    }
    try {
      return Math.multiplyExact(Long.parseLong(text.substring(0, digits)), unit);
    } catch (NumberFormatException | ArithmeticException e) {
      throw new ConfigException("argument must be a memory value", e);
    }
  }

  private static boolean parseBoolean(String text) {
    if (!text.equalsIgnoreCase("yes") && !text.equalsIgnoreCase("no")) {
      throw new ConfigException("argument must be 'yes' or 'no'");
    }
    return text.equalsIgnoreCase("yes");
  }

  private static long parseLong(String text) {
    byte[] digits = Slice.of(text).bytes();
    if (!Decimals.isInteger(digits, 0, digits.length)) {
      throw new ConfigException("argument couldn't be parsed into an integer");
    }
    return Long.parseLong(text);
  }

  private static long within(long value, long min, long max) {
    if (value < min || value > max) {
      throw new ConfigException("argument must be between " + min + " and " + max + " inclusive");
    }
    return value;
  }

  private static <E extends Enum<E>> E parseChoice(Class<E> type, String text) {
    List<String> known = new ArrayList<>();
    for (E constant : type.getEnumConstants()) {
      if (spell(constant).equalsIgnoreCase(text)) {
        return constant;
      }
      known.add(spell(constant));
    }
    throw new ConfigException(
        "argument(s) must be one of the following: " + String.join(", ", known));
  }

  public static String spell(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

package io.redquake.workloads.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * How a single value is read and written.
 *
 * @param description completes "must be …"
 * @param parser throws {@link IllegalArgumentException}, with a message if it has more to say
 * @param printer writes what the parser reads back
 * @param choices all valid values, or empty
 */
public record Type<T>(
    String description,
    Function<String, T> parser,
    Function<T, String> printer,
    List<String> choices) {

  public static final Type<String> TEXT = of("text", text -> text, text -> text);
  public static final Type<Boolean> FLAG = of("yes or no", Type::parseFlag, String::valueOf);
  public static final Type<Long> SEED =
      of("a whole number", text -> Long.valueOf(text.replace("_", "")), String::valueOf);
  public static final Type<Double> SHARE =
      ranged("a share such as 0.1 or 10%,", Units::share, Type::plain, 0.0, 1.0);
  public static final Type<Duration> DURATION = duration(Duration.ZERO, Duration.ofDays(30));

  public static <T> Type<T> of(
      String description, Function<String, T> parser, Function<T, String> printer) {
    return new Type<>(description, parser, printer, List.of());
  }

  public static Type<Integer> integer(int min, int max) {
    return ranged(
        "a whole number", text -> Units.number(text).intValueExact(), String::valueOf, min, max);
  }

  public static Type<Long> count(long min, long max) {
    return ranged(
        "a whole number", text -> Units.number(text).longValueExact(), String::valueOf, min, max);
  }

  public static Type<Double> number(double min, double max) {
    return ranged("a number", text -> Units.number(text).doubleValue(), Type::plain, min, max);
  }

  public static Type<Long> bytes(long min, long max) {
    return ranged("a size such as 32, 4KB or 1MB,", Units::bytes, String::valueOf, min, max);
  }

  public static Type<Duration> duration(Duration min, Duration max) {
    return ranged(
        "a duration with a unit, such as 20ms or 1.5s,", Units::duration, Units::print, min, max);
  }

  /** One of an enum's constants, spelt in lower case with hyphens. */
  public static <E extends Enum<E>> Type<E> choice(Class<E> type) {
    return oneOf(
        Arrays.asList(type.getEnumConstants()),
        constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  /** One of {@code options} by its name, in any letter case. */
  public static <T> Type<T> oneOf(List<T> options, Function<T, String> nameOf) {
    List<String> names = options.stream().map(nameOf).toList();
    Function<String, T> parser =
        text -> {
          int index = names.indexOf(text.strip().toLowerCase(Locale.ROOT));
          if (index < 0) {
            throw new Explained(Spelling.unknown("value", text, names));
          }
          return options.get(index);
        };
    return new Type<>("one of " + String.join(", ", names), parser, nameOf, names);
  }

  public T read(String name, Node node) {
    String text = node.asText(name);
    try {
      return parser.apply(text);
    } catch (Explained e) {
      throw node.problem("'" + name + "': " + e.getMessage());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw node.problem("'" + name + "' must be " + description + ", not '" + text + "'");
    }
  }

  /** A parser's failure whose message is for the user. */
  public static final class Explained extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public Explained(String message) {
      super(message);
    }
  }

  private static <T extends Comparable<T>> Type<T> ranged(
      String what, Function<String, T> parser, Function<T, String> printer, T min, T max) {
    return of(
        what + " from " + printer.apply(min) + " to " + printer.apply(max),
        text -> {
          T value = parser.apply(text);
          if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException();
          }
          return value;
        },
        printer);
  }

  private static String plain(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }

  private static boolean parseFlag(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "yes", "true", "on" -> true;
      case "no", "false", "off" -> false;
      default -> throw new IllegalArgumentException();
    };
  }
}

package io.redquake.workloads.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.workloads.kit.Range;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a reply must be.
 *
 * @param conditions all must hold of a reply that is no error
 * @param errors beginnings of the errors that are not failures
 * @param mustFail whether anything but one of those is wrong
 */
record Expectation(List<Condition> conditions, List<String> errors, boolean mustFail) {
  static final Expectation NONE = new Expectation(List.of(), List.of(), false);

  /** Gives the text of a word for the operation in hand. */
  interface Filler extends Function<Word, byte[]> {}

  /** Judges the value that a reply stands on. */
  interface Condition {
    /** What the value should have been, or null if it is right. It may move into the value. */
    @Nullable String unmet(ReplyReader value, Filler filler);
  }

  static Expectation read(Settings settings, Word.Scope scope) {
    List<Condition> conditions =
        settings
            .node("expect")
            .map(node -> conditions(node, scope, settings.folder()))
            .orElse(List.of());
    List<String> required = beginnings(settings, "expect-error");
    List<String> allowed = beginnings(settings, "allow-error");
    if (!required.isEmpty() && !(conditions.isEmpty() && allowed.isEmpty())) {
      throw settings.problem(
          "expect-error", "'expect-error' cannot stand beside 'expect' or 'allow-error'");
    }
    return new Expectation(
        conditions, required.isEmpty() ? allowed : required, !required.isEmpty());
  }

  /** True in Lua, and 1 from a command such as EXISTS. */
  static Expectation isTrue() {
    return new Expectation(
        List.of(oneOf(List.of(new Word(List.of(new Word.Literal("1")))))), List.of(), false);
  }

  boolean judgesReplies() {
    return mustFail || !conditions.isEmpty();
  }

  boolean accepts(String error) {
    return errors.stream().anyMatch(error::startsWith);
  }

  /** What a reply that is no error should have been, or null if it is right. */
  @Nullable String unmet(ReplyReader value, Filler filler) {
    return mustFail
        ? "the error " + String.join(" or ", errors)
        : firstUnmet(conditions, value, filler);
  }

  /** A value for a message, which it does not move into. */
  static String show(ReplyReader value) {
    if (value.isNull()) {
      return "nil";
    }
    return value.type().isAggregate() ? value.elements() + " values" : quoted(textOf(value));
  }

  private static @Nullable String firstUnmet(
      List<Condition> conditions, ReplyReader value, Filler filler) {
    for (Condition condition : conditions) {
      String unmet = condition.unmet(value, filler);
      if (unmet != null) {
        return unmet;
      }
    }
    return null;
  }

  private static List<String> beginnings(Settings settings, String name) {
    return settings.node(name).map(Node::asList).orElse(List.of()).stream()
        .map(node -> node.asText(name))
        .toList();
  }

  private static List<Condition> conditions(Node node, Word.Scope scope, Path folder) {
    return switch (node) {
      case Node.Scalar _ -> List.of(oneOf(scope.each("expect", node)));
      case Node.Sequence items ->
          List.of(
              elements(
                  items.items().stream().map(item -> conditions(item, scope, folder)).toList()));
      case Node.Mapping _ ->
          new Settings("expect", node, folder).readWhole(settings -> named(settings, scope));
    };
  }

  private static List<Condition> named(Settings settings, Word.Scope scope) {
    List<Condition> conditions = new ArrayList<>();
    settings
        .find("nil", Type.FLAG)
        .ifPresent(nil ->
            conditions.add(
                (value, _) -> value.isNull() == nil ? null : nil ? "nil" : "anything but nil"));
    settings.node("one-of").ifPresent(node -> conditions.add(oneOf(scope.each("one-of", node))));
    settings.node("min").ifPresent(node -> conditions.add(bound(number("min", node, scope), 1)));
    settings.node("max").ifPresent(node -> conditions.add(bound(number("max", node, scope), -1)));
    settings
        .find("length", Range.of(Type.count(0, Integer.MAX_VALUE)))
        .ifPresent(range -> conditions.add(length(range)));
    settings
        .find("matches", Type.of("a regular expression", Pattern::compile, Pattern::pattern))
        .ifPresent(pattern -> conditions.add(matching(pattern)));
    return conditions;
  }

  private static Condition oneOf(List<Word> options) {
    return (value, filler) -> {
      byte[] text = textOf(value);
      boolean isText = !value.isNull() && !value.type().isAggregate();
      for (Word option : options) {
        // Unquoted nil is what redis-cli shows for a null, so users write it for one.
        if (isText
            ? Arrays.equals(text, filler.apply(option))
            : value.isNull() && option.keyword().equals("NIL")) {
          return null;
        }
      }
      return options.stream()
          .map(filler)
          .map(Expectation::quoted)
          .collect(Collectors.joining(" or "));
    };
  }

  private static Word number(String name, Node node, Word.Scope scope) {
    Word word = scope.word(name, node);
    if (!word.hasVariables() && numberIn(word.keyword()).isEmpty()) {
      throw node.problem(
          "'" + name + "' must be a number or a variable, not '" + node.asText(name) + "'");
    }
    return word;
  }

  /** {@code side} is 1 for a least value and -1 for a greatest. A missing counter is 0. */
  private static Condition bound(Word limit, int side) {
    return (value, filler) -> {
      String wanted = new String(filler.apply(limit), UTF_8);
      boolean holds =
          numberIn(value.isNull() ? "0" : new String(textOf(value), UTF_8))
              .flatMap(found -> numberIn(wanted).map(found::compareTo))
              .filter(order -> order * side >= 0)
              .isPresent();
      return holds ? null : (side > 0 ? "at least " : "at most ") + wanted;
    };
  }

  private static Optional<BigDecimal> numberIn(String text) {
    try {
      return text.length() > 400 ? Optional.empty() : Optional.of(new BigDecimal(text.strip()));
    } catch (NumberFormatException notANumber) {
      return Optional.empty();
    }
  }

  private static Condition length(Range range) {
    String wanted =
        "a length of " + range.min() + (range.min() == range.max() ? "" : " to " + range.max());
    return (value, _) ->
        range.contains(value.type().isAggregate() ? value.elements() : value.length())
            ? null
            : wanted;
  }

  private static Condition matching(Pattern pattern) {
    return (value, _) ->
        !value.isNull()
                && !value.type().isAggregate()
                && pattern.matcher(new String(textOf(value), UTF_8)).matches()
            ? null
            : "a match of " + pattern;
  }

  private static Condition elements(List<List<Condition>> byPlace) {
    return (value, filler) -> {
      if (!value.type().isAggregate() || value.elements() != byPlace.size()) {
        return byPlace.size() + " values";
      }
      for (int place = 0; place < byPlace.size(); place++) {
        ReplyReader element = value.nextDetached();
        String found = show(element);
        String unmet = firstUnmet(byPlace.get(place), element, filler);
        if (unmet != null) {
          return "%s as value %d, which was %s".formatted(unmet, place + 1, found);
        }
      }
      return null;
    };
  }

  /** RESP3's booleans count as the 1 and 0 that RESP2 has in their place. */
  private static byte[] textOf(ReplyReader value) {
    return value.type() == ReplyType.BOOLEAN
        ? new byte[] {(byte) (value.text().equals("t") ? '1' : '0')}
        : value.copyContent();
  }

  private static String quoted(byte[] bytes) {
    return Printable.excerpt(bytes, 0, bytes.length, 80);
  }
}

package io.redquake.workloads.settings;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A value from a scenario file or a flag, as the user typed it, that knows where it came from. */
public sealed interface Node {
  /** Such as {@code checkout.yaml:12} or {@code --rate}. */
  String origin();

  record Scalar(String origin, String text) implements Node {}

  record Sequence(String origin, List<Node> items) implements Node {}

  record Mapping(String origin, Map<String, Node> entries) implements Node {}

  /** Makes nodes of maps, collections and, for anything else, its text. */
  static Node of(String origin, Object value) {
    return switch (value) {
      case Node node -> node;
      case Map<?, ?> map -> {
        Map<String, Node> entries = new LinkedHashMap<>();
        map.forEach((key, item) -> entries.put(key.toString(), of(origin, item)));
        yield new Mapping(origin, entries);
      }
      case Collection<?> items ->
          new Sequence(origin, items.stream().map(item -> of(origin, item)).toList());
      default -> new Scalar(origin, value.toString());
    };
  }

  /** This value as maps, lists and strings. */
  default Object plain() {
    return switch (this) {
      case Scalar scalar -> scalar.text();
      case Sequence sequence -> sequence.items().stream().map(Node::plain).toList();
      case Mapping mapping -> {
        Map<String, Object> plain = new LinkedHashMap<>();
        mapping.entries().forEach((key, item) -> plain.put(key, item.plain()));
        yield plain;
      }
    };
  }

  /** The same value, said to come from elsewhere. */
  default Node from(String origin) {
    return switch (this) {
      case Scalar scalar -> new Scalar(origin, scalar.text());
      case Sequence sequence -> new Sequence(origin, sequence.items());
      case Mapping mapping -> new Mapping(origin, mapping.entries());
    };
  }

  /** Nothing after a key, as when all its lines are commented out: an empty list or mapping. */
  default boolean isBlank() {
    return this instanceof Scalar scalar && scalar.text().isEmpty();
  }

  default UsageException problem(String message) {
    return new UsageException(origin() + ": " + message);
  }

  /** The text of a single value. */
  default String asText(String name) {
    if (this instanceof Scalar scalar) {
      return scalar.text();
    }
    throw problem("'" + name + "' must be a single value, not a list or a mapping");
  }

  /** The items of a list; anything else is a list of one. */
  default List<Node> asList() {
    if (this instanceof Sequence sequence) {
      return sequence.items();
    }
    return isBlank() ? List.of() : List.of(this);
  }

  default Map<String, Node> asMap(String name) {
    if (this instanceof Mapping mapping) {
      return mapping.entries();
    }
    if (isBlank()) {
      return Map.of();
    }
    throw problem("'" + name + "' must be a mapping, such as {key: value}");
  }
}

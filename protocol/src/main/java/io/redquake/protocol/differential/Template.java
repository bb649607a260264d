package io.redquake.protocol.differential;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A pattern for commands, in the notation that {@code commands.txt} describes. */
sealed interface Template {
  record Word(String text) implements Template {}

  record Sequence(List<Template> parts) implements Template {}

  record Choice(List<Template> options) implements Template {}

  record Repeat(Template part) implements Template {}

  static Template parse(String line) {
    String spaced = line.replaceAll("[\\[\\](){}|;]", " $0 ").strip();
    return parseChoice(new ArrayDeque<>(List.of(spaced.split("\\s+", -1))));
  }

  /** Reads up to and including the bracket that closes the group. */
  private static Template parseChoice(ArrayDeque<String> tokens) {
    List<Template> options = new ArrayList<>();
    List<Template> parts = new ArrayList<>();
    for (String token = tokens.poll();
        token != null && !Set.of("]", ")", "}").contains(token);
        token = tokens.poll()) {
      switch (token) {
        case "(" -> parts.add(parseChoice(tokens));
        case "[" -> parts.add(new Choice(List.of(parseChoice(tokens), new Sequence(List.of()))));
        case "{" -> parts.add(new Repeat(parseChoice(tokens)));
        case "|" -> {
          options.add(new Sequence(List.copyOf(parts)));
          parts.clear();
        }
        default -> parts.add(new Word(token));
      }
    }
    options.add(new Sequence(parts));
    return new Choice(options);
  }
}

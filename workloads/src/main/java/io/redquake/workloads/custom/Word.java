package io.redquake.workloads.custom;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.QuotedWords;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.settings.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One argument as the user wrote it: literal bytes, variables and the run's prefix. Whatever the
 * variables hold, it stays one argument. Literals have one character for each byte.
 */
record Word(List<Part> parts) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(\\}?)");

  sealed interface Part {}

  record Literal(String bytes) implements Part {}

  record Reference(int place, Variable variable) implements Part {}

  record Prefix() implements Part {}

  /** Where words are read: which variables there are, and whether it is in an invariant. */
  record Scope(Variables variables, boolean inInvariant) {
    /** A word for each item of a list, or for a single value. */
    List<Word> each(String name, Node node) {
      return node.asList().stream().map(item -> word(name, item)).toList();
    }

    Word word(String name, Node node) {
      return parse(asBytes(node.asText(name)), node);
    }

    /** A line that is split as redis-cli does it, or a list that is split already. */
    List<Word> command(Node node) {
      if (node instanceof Node.Sequence) {
        return each("command", node);
      }
      List<String> words = QuotedWords.split(asBytes(node.asText("command")));
      if (words == null) {
        throw node.problem("a quote in this command is not closed, or closed within a word");
      }
      return words.stream().map(word -> parse(word, node)).toList();
    }

    private Word parse(String bytes, Node where) {
      List<Part> parts = new ArrayList<>();
      StringBuilder literal = new StringBuilder();
      int end = 0;
      for (Matcher found = REFERENCE.matcher(bytes); found.find(); end = found.end()) {
        literal.append(bytes, end, found.start());
        if (found.group(1) == null) {
          literal.append("${");
          continue;
        }
        if (found.group(2).isEmpty()) {
          throw where.problem(
              "'${' is not closed; write '$${' for these two characters themselves");
        }
        moveInto(parts, literal);
        parts.add(reference(new String(found.group(1).getBytes(ISO_8859_1), UTF_8), where));
      }
      moveInto(parts, literal.append(bytes, end, bytes.length()));
      return new Word(List.copyOf(parts));
    }

    private Part reference(String name, Node where) {
      if (name.equals(Variables.PREFIX)) {
        return new Prefix();
      }
      int place = variables.placeOf(name, where, inInvariant);
      return new Reference(place, variables.get(place));
    }

    private static void moveInto(List<Part> parts, StringBuilder literal) {
      if (!literal.isEmpty()) {
        parts.add(new Literal(literal.toString()));
        literal.setLength(0);
      }
    }
  }

  static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  Stream<Reference> references() {
    return parts.stream().filter(Reference.class::isInstance).map(Reference.class::cast);
  }

  boolean hasVariables() {
    return references().findAny().isPresent();
  }

  long meanLength(String prefix) {
    return parts.stream()
        .mapToLong(part ->
            switch (part) {
              case Literal literal -> literal.bytes.length();
              case Prefix _ -> prefix.length();
              case Reference reference -> reference.variable.meanLength();
            })
        .sum();
  }

  boolean beginsWithPrefix() {
    return !parts.isEmpty() && parts.getFirst() instanceof Prefix;
  }

  Word withPrefix() {
    return beginsWithPrefix()
        ? this
        : new Word(Stream.concat(Stream.of(new Prefix()), parts.stream()).toList());
  }

  /** In upper case, if it is all literal; or else empty. */
  String keyword() {
    return parts.size() == 1 && parts.getFirst() instanceof Literal literal
        ? literal.bytes.toUpperCase(Locale.ROOT)
        : "";
  }

  byte[] render(String prefix, long[] draws) {
    RespWriter out = new RespWriter(32);
    for (Part part : parts) {
      switch (part) {
        case Literal literal -> out.raw(literal.bytes.getBytes(ISO_8859_1));
        case Prefix _ -> out.raw(prefix.getBytes(UTF_8));
        case Reference reference -> {
          int start = out.reserve(reference.variable.length(draws[reference.place]));
          reference.variable.write(draws[reference.place], out.buffer(), start);
        }
      }
    }
    return out.toByteArray();
  }

  /** For a message: as it is if it is short and plain, or else quoted and cut short. */
  String show(String prefix, long[] draws) {
    byte[] bytes = render(prefix, draws);
    String quoted = Printable.excerpt(bytes, 0, bytes.length, 80);
    return quoted.matches("\"[^\\\\ ]+\"") ? quoted.substring(1, quoted.length() - 1) : quoted;
  }
}

package io.redquake.protocol.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Makes command sequences that two correct servers answer alike, as {@link ReplyComparison} judges
 * it. The same seed gives the same sequence. Commands touch only keys that begin with the prefix,
 * and none of them blocks.
 */
public final class SequenceGenerator {
  private static final Map<String, List<Template>> FAMILIES = readFamilies();
  private static final String TRANSACTIONS = "transactions";
  private static final String BULK = "bulk";
  private static final int READ_BACK_ODDS = 8;
  private static final String SEPARATOR = ";";

  private final SplittableRandom random;
  private final Arguments arguments;
  private final List<String> families = new ArrayList<>();

  public SequenceGenerator(long seed, String keyPrefix) {
    random = new SplittableRandom(seed);
    arguments = new Arguments(random, keyPrefix);
    // Each seed favours a few families, so that their keys get a long history.
    for (String family : FAMILIES.keySet()) {
      int weight = !family.equals(BULK) && random.nextInt(4) == 0 ? 24 : 2;
      families.addAll(Collections.nCopies(family.equals(BULK) ? 1 : weight, family));
    }
  }

  /** Removes every key that a sequence can have written. */
  public Step cleanUp() {
    List<String> words = new ArrayList<>(List.of("DEL"));
    words.addAll(arguments.allKeys());
    return new Step(List.of(new Request(words)));
  }

  /** So many random steps, for servers that are cleaned up; and then reads of all that is left. */
  public List<Step> generate(int steps) {
    List<Step> sequence = new ArrayList<>();
    for (int i = 0; i < steps; i++) {
      sequence.add(new Step(requestsOf(pick(families))));
      // A wrong write shows only if it is read before the next one hides it.
      if (random.nextInt(READ_BACK_ODDS) == 0) {
        sequence.addAll(readsOf(arguments.draw("same", false)));
      }
    }
    arguments.allKeys().forEach(key -> sequence.addAll(readsOf(key)));
    return sequence;
  }

  /** One of these fits the key's type, and the others are refused. */
  private static List<Step> readsOf(String key) {
    return Stream.of(
            Request.of("PTTL", key),
            Request.of("GET", key),
            Request.of("HGETALL", key),
            Request.of("LRANGE", key, "0", "-1"),
            Request.of("SMEMBERS", key),
            Request.of("ZRANGE", key, "0", "-1", "WITHSCORES"))
        .map(read -> new Step(List.of(read)))
        .toList();
  }

  private List<Request> requestsOf(String family) {
    List<List<String>> commands = new ArrayList<>();
    commands.add(new ArrayList<>());
    expand(pick(requireNonNull(FAMILIES.get(family))), commands, family.equals(BULK), false);
    commands.removeIf(List::isEmpty);
    if (commands.size() == 1 && !family.equals(TRANSACTIONS) && random.nextInt(30) == 0) {
      changeArity(commands.getFirst());
    }
    return commands.stream().map(Request::new).toList();
  }

  /** Only at the end and with a key, so that no other word can move into a key's place. */
  private void changeArity(List<String> words) {
    if (words.size() > 1 && random.nextBoolean()) {
      words.removeLast();
    } else {
      words.add(arguments.draw("scratch", false));
    }
  }

  private void expand(Template template, List<List<String>> out, boolean bulk, boolean repeated) {
    switch (template) {
      case Template.Word word -> write(word.text(), out, bulk && repeated);
      case Template.Sequence all -> all.parts().forEach(part -> expand(part, out, bulk, repeated));
      case Template.Choice choice -> expand(pick(choice.options()), out, bulk, repeated);
      case Template.Repeat repeat -> {
        for (int left = 1 + random.nextInt(bulk ? 800 : 4); left > 0; left--) {
          expand(repeat.part(), out, bulk, true);
        }
      }
    }
  }

  private void write(String word, List<List<String>> out, boolean bulk) {
    if (word.equals(SEPARATOR)) {
      out.add(new ArrayList<>());
    } else if (word.equals("$commands")) {
      String family = pick(families);
      if (!Set.of(TRANSACTIONS, "blocking", "sort").contains(family)) {
        requestsOf(family).forEach(request -> out.add(new ArrayList<>(request.arguments())));
        out.add(new ArrayList<>());
      }
    } else if (word.startsWith("$")) {
      out.getLast().add(arguments.draw(word.substring(1), bulk));
    } else {
      out.getLast().add(random.nextInt(10) == 0 ? word.toLowerCase(Locale.ROOT) : word);
    }
  }

  private <T> T pick(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  private static Map<String, List<Template>> readFamilies() {
    Map<String, List<Template>> families = new LinkedHashMap<>();
    List<Template> family = new ArrayList<>();
    try (var text = requireNonNull(SequenceGenerator.class.getResourceAsStream("commands.txt"))) {
      for (String line : new String(text.readAllBytes(), UTF_8).lines().toList()) {
        if (line.startsWith("== ")) {
          family = new ArrayList<>();
          families.put(line.substring(3), family);
        } else if (!line.isBlank() && !line.startsWith("#")) {
          family.add(Template.parse(line));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return families;
  }
}

package io.redquake.workloads.custom;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One command of a user's, or one call of Lua.
 *
 * @param words the command with its name; or, with {@code lua}, the keys and then the arguments
 * @param luaKeys how many of a Lua call's words are keys
 * @param origin where it was written
 */
record Request(
    List<Word> words, @Nullable Lua lua, int luaKeys, Expectation expectation, String origin) {
  private static final Set<String> BLOCKING =
      Set.of(
          "BLPOP",
          "BRPOP",
          "BRPOPLPUSH",
          "BLMOVE",
          "BLMPOP",
          "BZPOPMIN",
          "BZPOPMAX",
          "BZMPOP",
          "WAIT",
          "WAITAOF");

  static Request command(List<Word> words, Expectation expectation, String origin) {
    return new Request(words, null, 0, expectation, origin);
  }

  static Request bare(String name, String origin) {
    return command(List.of(new Word(List.of(new Word.Literal(name)))), Expectation.NONE, origin);
  }

  /** The word at this place in upper case, if it is a literal word of a command; or else empty. */
  String keyword(int place) {
    return lua == null && place < words.size() ? words.get(place).keyword() : "";
  }

  String name() {
    return keyword(0);
  }

  boolean blocksOrWatches() {
    return BLOCKING.contains(name())
        || name().equals("WATCH")
        || (name().startsWith("XREAD")
            && words.stream().anyMatch(word -> word.keyword().equals("BLOCK")));
  }

  Request expecting(Expectation other) {
    return new Request(words, lua, luaKeys, other, origin);
  }

  Request withPrefixAt(BitSet places) {
    List<Word> prefixed = new ArrayList<>(words);
    places.stream().forEach(place -> prefixed.set(place, words.get(place).withPrefix()));
    return new Request(prefixed, lua, luaKeys, expectation, origin);
  }

  /** For a witness. */
  String show(String prefix, long[] draws) {
    String shown =
        words.stream()
            .limit(8)
            .map(word -> word.show(prefix, draws))
            .collect(Collectors.joining(" "));
    return lua == null ? shown : "the Lua of " + origin + (shown.isEmpty() ? "" : " with " + shown);
  }
}

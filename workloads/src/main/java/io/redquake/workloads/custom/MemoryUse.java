package io.redquake.workloads.custom;

import io.redquake.workloads.kit.Footprint;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * How much of a server's memory a user's requests may fill. It takes no account of what they remove
 * or let expire, nor of keys and values that Lua makes up.
 */
final class MemoryUse {
  /** Each call adds to what is there. */
  private static final Set<String> APPENDS =
      Set.of("LPUSH", "RPUSH", "LPUSHX", "RPUSHX", "LINSERT", "XADD", "APPEND");

  /** Each call replaces its keys' values. */
  private static final Set<String> REPLACES =
      Set.of(
          "SET",
          "SETEX",
          "PSETEX",
          "SETNX",
          "GETSET",
          "MSET",
          "MSETNX",
          "INCRBY",
          "DECRBY",
          "INCRBYFLOAT");

  /** They end in pairs of a field and its value. */
  private static final Set<String> SETS_FIELDS =
      Set.of("HSET", "HMSET", "HSETNX", "HINCRBY", "HINCRBYFLOAT");

  /** They end in pairs of a score and its member. */
  private static final Set<String> SETS_SCORES = Set.of("ZADD", "ZINCRBY");

  private static final int BYTES_PER_PACKED_WORD = 8;
  private static final int BYTES_PER_WORD_IN_A_TABLE = 64;

  private final String prefix;
  private final int connections;

  MemoryUse(String prefix, int connections) {
    this.prefix = prefix;
    this.connections = connections;
  }

  /** Of a preload step, as if each of its requests made a key. */
  double of(CustomSettings.Chore step) {
    return (double) step.rounds()
        * step.requests().stream()
            .mapToLong(request -> Footprint.ofKey(prefix.length() + bytes(request, _ -> true)))
            .sum();
  }

  /** Of a request that is sent so many times. */
  double of(Request request, double times, CommandFacts facts) {
    List<String> commands = facts.commandsThatUseMemory(request);
    if (commands.isEmpty()) {
      return 0;
    }
    BitSet keys = facts.keyPlaces(request);
    IntPredicate isValue = place -> !keys.get(place) && (place > 0 || request.lua() != null);
    long keyBytes =
        Math.max(1, keys.cardinality()) * Footprint.ofKey(prefix.length())
            + Footprint.ofContent(bytes(request, keys::get));
    boolean appends = commands.stream().anyMatch(APPENDS::contains);
    boolean packed = appends || REPLACES.containsAll(commands);
    long valueBytes =
        Footprint.ofContent(bytes(request, isValue))
            + Math.max(1, places(request, isValue).count())
                * (packed ? BYTES_PER_PACKED_WORD : BYTES_PER_WORD_IN_A_TABLE);
    double elements =
        appends
            ? times
            : combinations(request, place -> keys.get(place) || namesAnElement(request, place));
    double keyCount = combinations(request, keys.isEmpty() ? isValue : keys::get);
    return Math.min(times, keyCount) * (keyBytes + (appends ? Footprint.LIST_BYTES : 0))
        + Math.min(times, elements) * valueBytes;
  }

  /** Whether another word in this place may add an element, and not overwrite one. */
  private static boolean namesAnElement(Request request, int place) {
    boolean endsAPair = (request.words().size() - place) % 2 == 1;
    return !REPLACES.contains(request.name())
        && !(endsAPair ? SETS_FIELDS : SETS_SCORES).contains(request.name());
  }

  /** In how many ways the variables can fill the words in these places. */
  private double combinations(Request request, IntPredicate included) {
    return places(request, included)
        .boxed()
        .flatMap(place -> request.words().get(place).references())
        .distinct()
        .mapToDouble(this::valueCount)
        .reduce(1, (one, other) -> one * other);
  }

  private double valueCount(Word.Reference reference) {
    long count =
        reference.place() == Variables.CONNECTION ? connections : reference.variable().count();
    return count == 0 ? Double.POSITIVE_INFINITY : count;
  }

  private long bytes(Request request, IntPredicate included) {
    return places(request, included)
        .mapToLong(place -> request.words().get(place).meanLength(prefix))
        .sum();
  }

  private static IntStream places(Request request, IntPredicate included) {
    return IntStream.range(0, request.words().size()).filter(included);
  }
}

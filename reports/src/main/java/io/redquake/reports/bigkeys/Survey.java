package io.redquake.reports.bigkeys;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * What a search for big keys found.
 *
 * @param source the target or the file
 * @param keys the largest first; fewer than {@code found} if there were too many to keep
 * @param complete false if the search was interrupted
 */
public record Survey(
    String source,
    Limits limits,
    long scanned,
    long found,
    long severe,
    List<BigKey> keys,
    List<HotKey> hotKeys,
    List<String> notes,
    boolean complete,
    long startEpochMillis,
    double seconds) {

  /** Keys that end within this time of each other are freed in one burst. */
  static final long TOGETHER_MILLIS = 5_000;

  /** Big keys that have something in common, the largest or the earliest first. */
  record Group(List<BigKey> keys) {
    BigKey first() {
      return keys.getFirst();
    }

    long bytes() {
      return keys.stream().mapToLong(BigKey::bytesOrZero).sum();
    }

    long elements() {
      return keys.stream().mapToLong(key -> Objects.requireNonNullElse(key.elements(), 0L)).sum();
    }
  }

  List<Group> byPrefix() {
    return keys.stream().collect(Collectors.groupingBy(BigKey::prefix)).values().stream()
        .map(Group::new)
        .sorted(
            Comparator.comparingLong(Group::bytes)
                .reversed()
                .thenComparing(group -> group.first().prefix()))
        .toList();
  }

  List<Group> expiringTogether() {
    List<Group> groups = new ArrayList<>();
    keys.stream()
        .filter(key -> key.ttlMillis() != null)
        .sorted(Comparator.comparingLong(Survey::ttlMillis))
        .forEach(key -> {
          if (groups.isEmpty()
              || ttlMillis(key) - ttlMillis(groups.getLast().first()) > TOGETHER_MILLIS) {
            groups.add(new Group(new ArrayList<>()));
          }
          groups.getLast().keys().add(key);
        });
    return groups.stream().filter(group -> group.keys().size() > 1).toList();
  }

  private static long ttlMillis(BigKey key) {
    return Objects.requireNonNull(key.ttlMillis());
  }
}

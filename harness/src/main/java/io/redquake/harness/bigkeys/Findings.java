package io.redquake.harness.bigkeys;

import io.redquake.reports.bigkeys.BigKey;
import io.redquake.reports.bigkeys.HotKey;
import io.redquake.reports.bigkeys.Limits;
import io.redquake.reports.bigkeys.Survey;
import io.redquake.reports.text.Show;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Collects the largest and the hottest keys of a scan, in bounded memory. */
public final class Findings {
  /** A number that could not be learnt, or a TTL that there is not. */
  static final long NONE = -1;

  /** What the LFU counter of a key that was only created stands at. */
  private static final int NEW_KEY_FREQUENCY = 5;

  private static final Comparator<BigKey> LARGEST_FIRST =
      Comparator.comparingLong(BigKey::bytesOrZero).reversed().thenComparing(Findings::identity);
  private static final Comparator<HotKey> HOTTEST_FIRST =
      Comparator.comparingLong(HotKey::uses)
          .reversed()
          .thenComparing(key -> key.name().quoted())
          .thenComparingLong(HotKey::database);

  private final Limits limits;
  private final int mostKeys;
  private final int mostHotKeys;
  private final int prefixDepth;
  private final long startEpochMillis = System.currentTimeMillis();
  private final long startNanos = System.nanoTime();
  private final TreeSet<BigKey> largest = new TreeSet<>(LARGEST_FIRST);
  private final Set<String> kept = new HashSet<>();
  private final TreeSet<HotKey> hottest = new TreeSet<>(HOTTEST_FIRST);
  private final Set<String> notes = new LinkedHashSet<>();
  private boolean countsFrequency;
  private long scanned;
  private long found;
  private long severe;

  /** One key as a scan saw it. A number may be {@link #NONE}. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Seen(
      byte[] key,
      String node,
      long database,
      String type,
      long elements,
      long bytes,
      @Nullable String encoding,
      long ttlMillis) {}

  public Findings(Limits limits, int mostKeys, int mostHotKeys, int prefixDepth) {
    this.limits = limits;
    this.mostKeys = mostKeys;
    this.mostHotKeys = mostHotKeys;
    this.prefixDepth = prefixDepth;
    this.countsFrequency = mostHotKeys > 0;
  }

  public Survey survey(String source, boolean complete) {
    if (found > largest.size()) {
      note(
          "Only the %s largest of %s big keys are listed and totalled; --limit raises that."
              .formatted(Show.count(largest.size()), Show.count(found)));
    }
    return new Survey(
        source,
        limits,
        scanned,
        found,
        severe,
        List.copyOf(largest),
        List.copyOf(hottest),
        new ArrayList<>(notes),
        complete,
        startEpochMillis,
        elapsedMillis() / 1000.0);
  }

  Limits limits() {
    return limits;
  }

  long elapsedMillis() {
    return (System.nanoTime() - startNanos) / 1_000_000;
  }

  long scanned() {
    return scanned;
  }

  long found() {
    return found;
  }

  void countScanned(int keys) {
    scanned += keys;
  }

  void note(String sentence) {
    notes.add(sentence);
  }

  /** Takes a key that is over the limits. SCAN may return one twice, which counts once. */
  void add(Seen seen) {
    BigKey key =
        new BigKey(
            KeyNames.of(seen.key()),
            KeyNames.prefix(seen.key(), prefixDepth),
            seen.node(),
            seen.database(),
            seen.type(),
            known(seen.elements()),
            known(seen.bytes()),
            seen.encoding(),
            known(seen.ttlMillis()),
            limits.isSevere(seen.type().equals("string"), seen.elements(), seen.bytes()));
    if (kept.add(identity(key))) {
      found++;
      severe += key.severe() ? 1 : 0;
      largest.add(key);
      if (largest.size() > mostKeys) {
        kept.remove(identity(largest.removeLast()));
      }
    }
  }

  /** Whether the server's own counters are wanted; a capture's exact counts take their place. */
  boolean countsFrequency() {
    return countsFrequency;
  }

  /** Saves making a name for each of a million keys. */
  boolean isAmongHottest(long frequency) {
    return countsFrequency && frequency > NEW_KEY_FREQUENCY && ranks(frequency);
  }

  void addHot(byte[] key, long database, long uses, HotKey.Source source) {
    countsFrequency &= source == HotKey.Source.LFU_COUNTER;
    if (ranks(uses)
        && hottest.add(new HotKey(KeyNames.of(key), database, uses, source))
        && hottest.size() > mostHotKeys) {
      hottest.removeLast();
    }
  }

  private boolean ranks(long uses) {
    return hottest.size() < mostHotKeys || (mostHotKeys > 0 && uses > hottest.getLast().uses());
  }

  private static String identity(BigKey key) {
    return key.database() + key.name().quoted();
  }

  private static @Nullable Long known(long number) {
    return number < 0 ? null : number;
  }
}

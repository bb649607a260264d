package io.redquake.harness.fault;

import io.redquake.reports.text.Show;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Turns the entries of a scenario's {@code faults} list into times. */
final class Timetable {
  static final String RANDOM = "random";

  private static final int MAX_EPISODES = 100_000;
  private static final int MAX_FAULTS = 500;
  private static final Type<String> KIND = kindType(Stream.of(RANDOM));
  private static final Type<String> DRAWN_KIND = kindType(Stream.empty());

  /**
   * A fault as the scenario gives it.
   *
   * @param number unique in the scenario
   * @param source for a message that names its file and line
   */
  record Entry(int number, FaultKind kind, Fault fault, NodeChoice choice, Settings source) {
    String description() {
      return fault.description() + choice.description();
    }

    /** As a generator sees it that leaves the server to another. */
    Entry witnessed() {
      return kind.reach() == FaultKind.Reach.NETWORK
          ? this
          : new Entry(number, kind, new Witnessed(fault), choice, source);
    }
  }

  /**
   * One time at which a fault is due, from the start of the measured phase.
   *
   * @param id the same in every generator of a run
   * @param latest the last start from which it ends within the run
   * @param isCounted whether the scenario says how often it must happen
   */
  record Slot(int id, Entry entry, Duration at, Duration latest, boolean isCounted) {
    Slot witnessed() {
      return new Slot(id, entry.witnessed(), at, latest, isCounted);
    }
  }

  private final Duration duration;
  private final SplittableRandom seeds;
  private final List<Entry> entries = new ArrayList<>();
  private int episodes;

  Timetable(long seed, Duration duration) {
    this.duration = duration;
    this.seeds = new SplittableRandom(seed);
  }

  /** Every fault that was read, even one that a random schedule did not draw. */
  List<Entry> entries() {
    return List.copyOf(entries);
  }

  /** Reads one entry. Its slots follow one another, and may overlap those of other entries. */
  List<Slot> readLane(Settings settings) {
    String kind = settings.require("kind", KIND);
    Duration at = settings.get("at", Type.DURATION, Duration.ZERO);
    requireWithinRun(settings, "at", at, Duration.ZERO);
    return kind.equals(RANDOM) ? random(settings, at) : repeated(settings, kind, at);
  }

  private List<Slot> repeated(Settings settings, String kind, Duration at) {
    Optional<Duration> every = settings.find("every", FaultKind.SOME_TIME);
    Optional<Integer> times = settings.find("times", Type.integer(1, MAX_EPISODES));
    Entry entry =
        readEntry(settings, kind, every.map(Timetable::withinPeriod).orElse(duration.minus(at)));
    Duration length = entry.fault().length();
    requireWithinRun(settings, "for", at, length);
    if (every.isEmpty()) {
      if (times.orElse(1) > 1) {
        throw settings.problem("times", "'times' needs 'every', the time from start to start");
      }
      return List.of(slot(entry, at, true));
    }
    Duration period = every.get();
    if (period.compareTo(length) <= 0) {
      throw settings.problem("every", "'every' must be longer than the fault's 'for'");
    }
    times.ifPresent(
        n -> requireWithinRun(settings, "times", at.plus(period.multipliedBy(n - 1L)), length));
    List<Slot> slots = new ArrayList<>();
    for (Duration next = at;
        fits(next, length, duration) && slots.size() < times.orElse(Integer.MAX_VALUE);
        next = next.plus(period)) {
      slots.add(slot(entry, next, times.isPresent()));
    }
    return slots;
  }

  private List<Slot> random(Settings settings, Duration at) {
    long ownSeed = seeds.nextLong();
    SplittableRandom random =
        new SplittableRandom(settings.find("seed", Type.SEED).orElse(ownSeed));
    Duration span = settings.get("for", FaultKind.SOME_TIME, duration.minus(at));
    requireWithinRun(settings, "for", at, span);
    Duration gap = settings.get("gap", FaultKind.SOME_TIME, Duration.ofSeconds(2));
    List<Entry> pool =
        settings.sections(
            "of", "kind", s -> readEntry(s, s.require("kind", DRAWN_KIND), FaultKind.ONE_SECOND));
    if (pool.isEmpty()) {
      throw settings.missing("of", "a list of the faults to draw from");
    }
    // The last fault, too, is followed by a gap, in which the server can recover.
    Duration end = at.plus(span).minus(gap.dividedBy(2));
    List<Slot> slots = new ArrayList<>();
    for (Duration next = at; ; ) {
      next = next.plusMillis(Math.round((double) gap.toMillis() * random.nextDouble(0.5, 1.5)));
      Duration start = next;
      List<Entry> fitting =
          pool.stream().filter(entry -> fits(start, entry.fault().length(), end)).toList();
      if (fitting.isEmpty()) {
        break;
      }
      Entry drawn = fitting.get(random.nextInt(fitting.size()));
      slots.add(slot(drawn, start, false));
      next = start.plus(drawn.fault().length());
    }
    if (slots.isEmpty()) {
      throw settings.problem(
          "gap", "no fault fits into " + Units.print(span) + " with a gap before and after it");
    }
    return slots;
  }

  private Entry readEntry(Settings settings, String name, Duration openLength) {
    if (entries.size() == MAX_FAULTS) {
      throw settings.problem("kind", "a scenario may list at most " + MAX_FAULTS + " faults");
    }
    FaultKind kind =
        FaultKind.ALL.stream().filter(row -> row.name().equals(name)).findAny().orElseThrow();
    Entry entry =
        new Entry(
            entries.size(),
            kind,
            kind.reader().apply(settings, openLength),
            NodeChoice.read(settings),
            settings);
    if (entry.choice().isReplica() && entry.fault().needsPrimary()) {
      throw settings.problem("node", "this '" + name + "' is for a primary, not a replica");
    }
    entries.add(entry);
    return entry;
  }

  private Slot slot(Entry entry, Duration at, boolean isCounted) {
    if (++episodes > MAX_EPISODES) {
      throw entry
          .source()
          .problem("every", "faults may happen at most " + Show.count(MAX_EPISODES) + " times");
    }
    return new Slot(episodes - 1, entry, at, duration.minus(entry.fault().length()), isCounted);
  }

  private void requireWithinRun(Settings settings, String key, Duration at, Duration length) {
    if (!fits(at, length, duration)) {
      throw settings.problem(
          key,
          "a fault at "
              + Units.print(at)
              + Words.lasting(length)
              + " is past the end of the run, which lasts "
              + Units.print(duration));
    }
  }

  private static boolean fits(Duration at, Duration length, Duration end) {
    return at.compareTo(end) < 0 && at.plus(length).compareTo(end) <= 0;
  }

  private static Duration withinPeriod(Duration period) {
    Duration half = period.dividedBy(2);
    return half.compareTo(FaultKind.ONE_SECOND) < 0 ? half : FaultKind.ONE_SECOND;
  }

  private static Type<String> kindType(Stream<String> more) {
    return Type.oneOf(
        Stream.concat(FaultKind.ALL.stream().map(FaultKind::name), more).toList(), name -> name);
  }
}

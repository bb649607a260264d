package io.redquake.reports.merge;

import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.Run;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunReader;
import io.redquake.reports.store.RunWriter;
import io.redquake.reports.text.Show;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Joins the shards of one run into a run directory of the usual kind. */
public final class Merge {
  // Less than this does not change the total rate enough to matter.
  private static final long LATE_MILLIS = 1_000;

  private final List<Run> shards;
  private final List<Fact> doubts = new ArrayList<>();

  private Merge(List<Run> shards) {
    this.shards = shards;
  }

  /**
   * Reads the shards.
   *
   * @throws IllegalArgumentException if the directories are not shards of the same run
   */
  public static Merge of(List<Path> directories) throws IOException {
    List<Run> shards = new ArrayList<>();
    List<Fact> absent = new ArrayList<>();
    for (Path directory : directories) {
      if (Files.exists(directory.resolve(RunFiles.EVENTS))) {
        shards.add(RunReader.read(directory));
      } else {
        // A shard that never started leaves nothing, and the others still deserve a report.
        absent.add(new Fact.Doubt(directory + " holds no run"));
      }
    }
    if (shards.isEmpty()) {
      throw new IllegalArgumentException("none of " + directories + " is a run directory");
    }
    shards.forEach(Merge::shard);
    shards.sort(Comparator.comparingInt(run -> shard(run).number()));
    Merge merge = new Merge(shards);
    merge.checkThatTheyBelongTogether();
    merge.doubts.addAll(absent);
    return merge;
  }

  static Plan.Shard shard(Run run) {
    Plan.Shard shard = run.plan().shard();
    if (shard == null) {
      throw new IllegalArgumentException(
          run.directory() + " is not a shard: it ran without --shard");
    }
    return shard;
  }

  private void checkThatTheyBelongTogether() {
    requireEqual("number of shards", run -> shard(run).count());
    requireEqual("scenario's name", run -> run.plan().name());
    requireEqual("operations", run -> run.plan().operations());
    requireEqual("rate", run -> run.plan().load().stages());
    requireEqual("duration", run -> run.plan().load().durationMillis());
    requireEqual("thresholds", run -> run.plan().thresholds());
    for (int i = 1; i < shards.size(); i++) {
      if (shard(shards.get(i)).equals(shard(shards.get(i - 1)))) {
        throw new IllegalArgumentException(
            "%s and %s are both shard %d"
                .formatted(
                    shards.get(i - 1).directory(),
                    shards.get(i).directory(),
                    shard(shards.get(i)).number()));
      }
    }
  }

  private void requireEqual(String what, Function<Run, Object> part) {
    for (Run other : shards) {
      if (!part.apply(other).equals(part.apply(shards.getFirst()))) {
        throw new IllegalArgumentException(
            "%s and %s are not shards of one run: they differ in the %s"
                .formatted(shards.getFirst().directory(), other.directory(), what));
      }
    }
  }

  /** Writes the joined facts, whose reports are then built as any run's, and returns the folder. */
  public Path writeTo(Path out) throws IOException {
    int count = shard(shards.getFirst()).count();
    IntStream.rangeClosed(1, count)
        .filter(number -> shards.stream().noneMatch(run -> shard(run).number() == number))
        .forEach(number ->
            doubts.add(new Fact.Doubt("Shard " + number + " of " + count + " is missing")));
    Optional<Long> start = shards.stream().flatMap(run -> start(run).stream()).min(Long::compare);
    List<Shifted> shifted = new ArrayList<>();
    for (Run run : shards) {
      long lateMillis = start(run).map(own -> own - start.orElse(own)).orElse(0L);
      if (lateMillis > LATE_MILLIS) {
        doubts.add(
            new Fact.Doubt(
                "Shard %d started %s late"
                    .formatted(shard(run).number(), Show.millis(lateMillis))));
      }
      shifted.add(new Shifted(run, lateMillis));
    }
    String scenario = Files.readString(shards.getFirst().directory().resolve(RunFiles.SCENARIO));
    try (RunWriter writer = RunWriter.create(out, plan(), scenario)) {
      start.ifPresent(epochMillis -> writer.write(new Fact.Measuring(epochMillis)));
      MergedIntervals.write(shifted, writer);
      doubts.forEach(writer::write);
      if (!doubts.isEmpty() || !shards.stream().allMatch(Merge::ranAsPlanned)) {
        writer.write(new Fact.PartialLoad());
      }
      MergedFacts.of(shifted).forEach(writer::write);
    }
    return out;
  }

  private static boolean ranAsPlanned(Run run) {
    return run.completed() && run.all(Fact.Doubt.class).isEmpty();
  }

  private static Optional<Long> start(Run run) {
    return run.last(Fact.Measuring.class).map(Fact.Measuring::epochMillis);
  }

  private Plan plan() {
    Plan first = shards.getFirst().plan();
    Plan.Load own = first.load();
    Plan.Load load =
        new Plan.Load(
            own.stages(),
            own.arrivals(),
            shards.stream().mapToInt(run -> run.plan().load().connections()).sum(),
            own.pipeline(),
            shards.stream().mapToInt(run -> run.plan().load().threads()).sum(),
            own.driver(),
            own.warmupMillis(),
            own.durationMillis(),
            own.timeoutMillis());
    return new Plan(
        first.name(),
        first.seed(),
        first.version(),
        first.command(),
        first.startEpochMillis(),
        first.target(),
        load,
        first.operations(),
        first.thresholds(),
        first.lostWrites(),
        shards.stream().mapToInt(run -> run.plan().plannedFaults()).max().orElse(0),
        null,
        first.host(),
        shards.stream()
            .map(run -> run.plan().baseline())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null));
  }
}

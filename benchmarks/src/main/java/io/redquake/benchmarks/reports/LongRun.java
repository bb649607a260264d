package io.redquake.benchmarks.reports;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.ServerSample;
import io.redquake.reports.facts.Threshold;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * The directory of a simulated run like {@code random-faults}: five operations, a fault every two
 * seconds, slow commands, and a threshold that is missed.
 */
final class LongRun {
  private static final int OPERATIONS = 5;
  private static final int EACH_PER_SECOND = 400;
  private static final int FAULT_EVERY_SECONDS = 2;
  private static final int KINDS_OF_SECOND = 16;

  private LongRun() {}

  /** Writes those that are not there yet. All have the same figures. */
  static List<Path> shards(Path folder, int minutes, int count) throws IOException {
    List<Path> shards = new ArrayList<>();
    for (int number = 1; number <= count; number++) {
      Path shard = folder.resolve("shard-" + number);
      shards.add(shard);
      if (number == 1 && !RunFiles.isTaken(shard)) {
        write(shard, minutes * 60, new Plan.Shard(1, count));
      } else if (!RunFiles.isTaken(shard)) {
        copyAs(number, shards.getFirst(), Files.createDirectories(shard));
      }
    }
    return shards;
  }

  private static void copyAs(int number, Path first, Path shard) throws IOException {
    for (String file : List.of(RunFiles.HISTOGRAMS, RunFiles.SCENARIO)) {
      Files.createLink(shard.resolve(file), first.resolve(file));
    }
    Files.writeString(
        shard.resolve(RunFiles.EVENTS),
        Files.readString(first.resolve(RunFiles.EVENTS))
            .replace("\"number\":1,", "\"number\":" + number + ","));
  }

  private static void write(Path folder, int seconds, Plan.Shard shard) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    List<Histogram> samples =
        Stream.generate(() -> latencies(random)).limit(KINDS_OF_SECOND).toList();
    try (RunWriter writer = RunWriter.create(folder, plan(seconds, shard), "name: long\n")) {
      writer.write(new Fact.Measuring(0));
      for (int second = 0; second < seconds; second++) {
        long millis = second * 1_000L;
        List<Histogram> latency =
            Collections.nCopies(OPERATIONS, samples.get(random.nextInt(KINDS_OF_SECOND)));
        writer.write(interval(millis, random.nextInt(8) == 0 ? 3 : 0), latency, latency, null);
        for (long at = millis; at < millis + 1_000; at += 500) {
          writer.write(
              new ServerSample(
                  at, at / 3e3, 1L << 24, 1L << 25, 0L, at, at, at, 50L, 0L, 0L, false, 0L));
        }
        if (second % FAULT_EVERY_SECONDS == 1) {
          writer.write(new Fact.FaultStart(second, "latency", "replies delayed by 20ms", millis));
          writer.write(
              new Fact.FaultEnd(
                  second, millis + random.nextInt(1_500), true, true, "replies were delayed"));
          writer.write(new Fact.SlowCommand(millis, 250, 20_000, "HGETALL", "key:" + second));
        }
      }
      writer.write(Fact.End.completed());
    }
  }

  /** Of one operation in one second. A quarter of such seconds are a hundred times as slow. */
  private static Histogram latencies(SplittableRandom random) {
    Histogram nanos = new Histogram(3);
    double medianNanos = random.nextInt(4) == 0 ? 20e6 : 200e3;
    for (int i = 0; i < EACH_PER_SECOND; i++) {
      nanos.recordValue((long) (medianNanos * Math.exp(0.5 * random.nextGaussian())));
    }
    return nanos;
  }

  private static Interval interval(long millis, long unknown) {
    Counts counts = new Counts(EACH_PER_SECOND - unknown, 0, 0, unknown, 0);
    return new Interval(
        millis,
        millis + 1_000,
        Collections.nCopies(OPERATIONS, counts),
        unknown == 0
            ? List.of()
            : List.of(new Interval.ErrorCount("timeout", OPERATIONS * unknown, "no reply")),
        (long) OPERATIONS * EACH_PER_SECOND,
        0,
        millis + 999,
        0.2,
        0,
        100_000_000L);
  }

  private static Plan plan(int seconds, Plan.Shard shard) {
    double rate = (double) OPERATIONS * EACH_PER_SECOND * shard.count();
    long millis = seconds * 1_000L;
    return new Plan(
        "long",
        1,
        "benchmark",
        "redquake run",
        0,
        "redis://localhost",
        new Plan.Load(
            List.of(new Plan.Stage(rate, rate, millis)),
            "even",
            50,
            1,
            1,
            "native",
            0,
            millis,
            5_000),
        Stream.iterate(0, i -> i + 1)
            .limit(OPERATIONS)
            .map(i -> new Plan.Operation("work", "step-" + i))
            .toList(),
        Stream.of("p99 < 5ms", "recovery < 3s").map(Threshold::parse).toList(),
        "none",
        seconds / FAULT_EVERY_SECONDS,
        shard,
        new Plan.Host("host", "Linux", null, 2, 1L << 33, "25"),
        null);
  }
}

package io.redquake.reports.merge;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.store.HistogramLog;
import io.redquake.reports.store.RunWriter;
import io.redquake.reports.store.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the shards' intervals on one grid. Each goes whole into the cell that holds its middle,
 * so counts and histograms are exact sums.
 */
final class MergedIntervals {
  /** How far one shard has been read. */
  private static final class Cursor {
    final Shifted shard;
    final HistogramLog log;
    int next;
    long backlog;

    Cursor(Shifted shard) throws IOException {
      this.shard = shard;
      this.log = shard.run().histograms();
    }

    boolean hasMore() {
      return next < shard.run().slices().size();
    }

    long nextMiddleMillis() {
      Slice slice = shard.run().slices().get(next);
      return shard.lateMillis() + (slice.startMillis() + slice.endMillis()) / 2;
    }
  }

  private final List<Cursor> cursors = new ArrayList<>();
  private final List<Histogram> latency;
  private final List<Histogram> service;
  private final Histogram lag = new Histogram(3);

  private MergedIntervals(int operations) {
    latency = Stream.generate(() -> new Histogram(3)).limit(operations).toList();
    service = Stream.generate(() -> new Histogram(3)).limit(operations).toList();
  }

  static void write(List<Shifted> shards, RunWriter writer) throws IOException {
    MergedIntervals merged =
        new MergedIntervals(shards.getFirst().run().plan().operations().size());
    long widthMillis = usualLengthMillis(shards);
    try {
      for (Shifted shard : shards) {
        merged.cursors.add(new Cursor(shard));
      }
      for (long start = 0; merged.cursors.stream().anyMatch(Cursor::hasMore); ) {
        long earliest =
            merged.cursors.stream()
                .filter(Cursor::hasMore)
                .mapToLong(Cursor::nextMiddleMillis)
                .min()
                .orElseThrow();
        // Cells in which no shard has an interval join the next.
        long end = Math.max(start + widthMillis, (earliest / widthMillis + 1) * widthMillis);
        merged.writeCell(start, end, writer);
        start = end;
      }
    } finally {
      for (Cursor cursor : merged.cursors) {
        cursor.log.close();
      }
    }
  }

  /** The median, rounded to undo the timer's jitter. */
  private static long usualLengthMillis(List<Shifted> shards) {
    long[] lengths =
        shards.stream()
            .flatMap(shard -> shard.run().slices().stream())
            .mapToLong(slice -> slice.interval().lengthMillis())
            .sorted()
            .toArray();
    return lengths.length == 0
        ? 1
        : Math.max(1, Math.round(lengths[lengths.length / 2] / 50.0)) * 50;
  }

  private void writeCell(long startMillis, long endMillis, RunWriter writer) throws IOException {
    Stream.of(latency, service, List.of(lag)).flatMap(List::stream).forEach(Histogram::reset);
    List<Counts> counts = new ArrayList<>(Collections.nCopies(latency.size(), Counts.NONE));
    List<Interval> parts = new ArrayList<>();
    Long lastOkMillis = null;
    for (Cursor cursor : cursors) {
      cursor.backlog = cursor.hasMore() ? cursor.backlog : 0;
      while (cursor.hasMore() && cursor.nextMiddleMillis() < endMillis) {
        Slice slice = cursor.shard.run().slices().get(cursor.next++);
        HistogramLog.Entry entry = cursor.log.next();
        for (int i = 0; i < counts.size(); i++) {
          counts.set(i, counts.get(i).plus(slice.interval().operations().get(i)));
          entry.latency(i).addTo(latency.get(i));
          entry.service(i).addTo(service.get(i));
        }
        slice.lag().addTo(lag);
        parts.add(slice.interval());
        cursor.backlog = slice.interval().backlog();
        Long own = slice.interval().lastOkMillis();
        if (own != null) {
          lastOkMillis =
              Math.max(
                  Objects.requireNonNullElse(lastOkMillis, 0L), own + cursor.shard.lateMillis());
        }
      }
    }
    Map<String, Interval.ErrorCount> errors = new LinkedHashMap<>();
    parts.stream()
        .flatMap(part -> part.errors().stream())
        .forEach(error -> errors.merge(error.kind(), error, Interval.ErrorCount::plus));
    writer.write(
        new Interval(
            startMillis,
            endMillis,
            counts,
            List.copyOf(errors.values()),
            parts.stream().mapToLong(Interval::due).sum(),
            cursors.stream().mapToLong(cursor -> cursor.backlog).sum(),
            lastOkMillis,
            present(parts, Interval::busyShare).max(Double::compare).orElse(null),
            parts.stream().mapToLong(Interval::pauseNanos).max().orElse(0),
            present(parts, Interval::cpuNanos).reduce(Long::sum).orElse(null)),
        latency,
        service,
        lag);
  }

  private static <T> Stream<T> present(
      List<Interval> parts, Function<Interval, @Nullable T> value) {
    return parts.stream().flatMap(part -> Stream.ofNullable(value.apply(part)));
  }
}

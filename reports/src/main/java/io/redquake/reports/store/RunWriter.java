package io.redquake.reports.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.reports.facts.Counts;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Interval;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.facts.ServerSample;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectWriter;

/**
 * Appends a run's facts to its directory, from any thread. Each call reaches the operating system
 * before it returns, so a killed harness loses nothing that it wrote. A failed write is an {@link
 * UncheckedIOException}, and so is every interval after it. Other facts are then dropped, as after
 * {@link #close}; only the end is tried again, since room may have been made for it.
 */
public final class RunWriter implements Closeable {
  private static final ObjectWriter FACTS = RunFiles.JSON.writerFor(Fact.class);

  // Streams, because a channel closes itself when a writing thread is interrupted.
  private final FileOutputStream events;
  private final OutputStream histograms;
  private final HistogramLines lines = new HistogramLines();
  private final Histogram total = new Histogram(3);
  private final Path directory;
  private long wholeEventBytes;
  private @Nullable UncheckedIOException failure;
  private boolean closed;

  private RunWriter(Path directory, FileOutputStream events, OutputStream histograms) {
    this.directory = directory;
    this.events = events;
    this.histograms = histograms;
  }

  /**
   * Starts a run in a directory, which is made if it is missing.
   *
   * @param scenario the text of {@code scenario.yaml}
   * @throws FileAlreadyExistsException if the directory already holds a run
   */
  public static RunWriter create(Path directory, Plan plan, String scenario) throws IOException {
    Files.createDirectories(directory);
    if (RunFiles.isTaken(directory)) {
      throw new FileAlreadyExistsException(directory.toString());
    }
    Path events = Files.createFile(directory.resolve(RunFiles.EVENTS));
    Files.writeString(directory.resolve(RunFiles.SCENARIO), scenario);
    RunWriter writer =
        new RunWriter(
            directory,
            new FileOutputStream(events.toFile()),
            new FileOutputStream(directory.resolve(RunFiles.HISTOGRAMS).toFile()));
    try {
      writer.events.write(("{\"format\":" + RunFiles.FORMAT + "}\n").getBytes(US_ASCII));
      writer.events.write(line(plan));
      writer.histograms.write(HistogramLines.header(plan));
      writer.wholeEventBytes = Files.size(events);
    } catch (IOException e) {
      writer.close();
      throw e;
    }
    writer.rehearse();
    return writer;
  }

  /** Loads the classes that the measured phase needs, so that it does not pay for them. */
  private void rehearse() {
    Interval interval =
        new Interval(
            0,
            0,
            List.of(Counts.NONE),
            List.of(new Interval.ErrorCount("", 0, "")),
            0,
            0,
            0L,
            0.5,
            0,
            0L);
    line(interval);
    line(new ServerSample(0, 0.5, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, false, 0L));
    lines.append(new ByteArrayOutputStream(), null, interval, total);
  }

  /** Writes any fact but an interval. */
  public synchronized void write(Fact fact) {
    if (fact instanceof Interval) {
      throw new IllegalArgumentException("an interval is written with its histograms");
    }
    if (fact instanceof Fact.Measuring measuring) {
      append(histograms, HistogramLines.startTime(measuring.epochMillis()));
    }
    if (fact instanceof Fact.End && failure != null && !closed) {
      endAfter(failure);
    }
    append(events, line(fact));
  }

  /** Facts are missing, so the run is an error whatever else is said of it. */
  private void endAfter(UncheckedIOException failed) {
    try {
      events.getChannel().truncate(wholeEventBytes);
      events.write(line(Fact.End.error(String.valueOf(failed.getMessage()))));
    } catch (IOException stillFull) {
      throw failed;
    }
  }

  /**
   * Writes an interval. The histograms are in nanoseconds with three significant digits; they are
   * neither changed nor kept.
   *
   * @param latency for each of the plan's operations, from the due time: every scheduled one
   * @param service for each of the plan's operations, from the write: those that were written
   * @param lag for every written operation, how long it waited although a place was free, zeros
   *     included; null in a closed loop
   */
  public synchronized void write(
      Interval interval,
      List<Histogram> latency,
      List<Histogram> service,
      @Nullable Histogram lag) {
    if (failure != null) {
      // Another thread may have met it, and have had no way to end the run.
      throw failure;
    }
    byte[] event = line(interval);
    append(histograms, encode(interval, latency, service, lag));
    append(events, event);
  }

  /** Does the work of writing an interval, and keeps nothing: for the warm-up. */
  public synchronized void rehearse(
      Interval interval,
      List<Histogram> latency,
      List<Histogram> service,
      @Nullable Histogram lag) {
    line(interval);
    encode(interval, latency, service, lag);
  }

  private byte[] encode(
      Interval interval,
      List<Histogram> latency,
      List<Histogram> service,
      @Nullable Histogram lag) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    total.reset();
    for (int operation = 0; operation < latency.size(); operation++) {
      if (latency.get(operation).getTotalCount() > 0) {
        total.add(latency.get(operation));
        lines.append(text, RunFiles.LATENCY_TAG + operation, interval, latency.get(operation));
      }
      if (service.get(operation).getTotalCount() > 0) {
        lines.append(text, RunFiles.SERVICE_TAG + operation, interval, service.get(operation));
      }
    }
    if (lag != null && lag.getTotalCount() > 0) {
      lines.append(text, RunFiles.LAG_TAG, interval, lag);
    }
    // The untagged line closes an interval in the log, and the event then commits it.
    lines.append(text, null, interval, total);
    return text.toByteArray();
  }

  private static byte[] line(Fact fact) {
    byte[] json = FACTS.writeValueAsBytes(fact);
    byte[] line = Arrays.copyOf(json, json.length + 1);
    line[json.length] = '\n';
    return line;
  }

  private void append(OutputStream file, byte[] bytes) {
    if (closed || failure != null) {
      return;
    }
    try {
      file.write(bytes);
      wholeEventBytes += file.equals(events) ? bytes.length : 0;
    } catch (IOException e) {
      // Part of a line may be in the file now, and only the last line may be cut off.
      failure =
          new UncheckedIOException(
              "The folder " + directory + " cannot be written: " + e.getMessage(), e);
      throw failure;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    try (events) {
      histograms.close();
    }
  }
}

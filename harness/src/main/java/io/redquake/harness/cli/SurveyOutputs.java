package io.redquake.harness.cli;

import io.redquake.reports.bigkeys.SurveyFiles;
import io.redquake.reports.bigkeys.SurveyReport;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that {@code bigkeys} is asked to write. */
record SurveyOutputs(@Nullable Path json, @Nullable Path csv, @Nullable Path html) {
  /** Before the scan, which may take an hour; and a slip must not cost the user an input. */
  void check(List<Path> inputs) throws IOException {
    List<Path> taken = new ArrayList<>(inputs);
    for (Path file : Stream.of(json, csv, html).filter(Objects::nonNull).toList()) {
      for (Path other : taken) {
        if (file.equals(other)
            || (Files.exists(file) && Files.exists(other) && Files.isSameFile(file, other))) {
          throw new UsageException(file + " is named twice; each output needs a file of its own");
        }
      }
      Path folder = file.toAbsolutePath().getParent();
      if (folder == null
          || Files.isDirectory(file)
          || !Files.isWritable(Files.exists(file) ? file : folder)) {
        throw new UsageException(
            file + " cannot be written: it must be a file in an existing folder");
      }
      taken.add(file);
    }
  }

  void write(SurveyReport report) throws IOException {
    if (json != null) {
      try (Writer file = Files.newBufferedWriter(json)) {
        SurveyFiles.json(report.survey(), file);
      }
    }
    if (csv != null) {
      try (Writer file = Files.newBufferedWriter(csv)) {
        SurveyFiles.csv(report.survey(), file);
      }
    }
    if (html != null) {
      try (Writer file = Files.newBufferedWriter(html)) {
        file.write(report.html());
      }
    }
  }
}

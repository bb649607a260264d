package io.redquake.harness.run;

import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.store.RunWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A run's directory, and the files in it that are the harness's own rather than the reports'. */
public record RunFolder(Path path) {
  private static final Path PARENT = Path.of("redquake-runs");
  private static final String KEY_PREFIX = "key-prefix.txt";
  private static final String HISTORIES = "histories";
  private static final List<String> FILES =
      List.of(
          RunFiles.EVENTS,
          RunFiles.RESULT,
          RunFiles.HISTOGRAMS,
          RunFiles.SCENARIO,
          RunFiles.REPORT,
          RunFiles.JUNIT,
          RunFiles.SUMMARY,
          RunFiles.BASELINE,
          RunFiles.COMPARISON,
          RunFiles.CAPACITY,
          RunFiles.DIFF,
          KEY_PREFIX,
          HISTORIES);

  /** Makes a new folder under {@code redquake-runs}, named by the time and the scenario. */
  public static RunFolder fresh(String name) {
    return fresh(PARENT, name);
  }

  public static RunFolder fresh(Path parent, String name) {
    String time =
        DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss")
            .format(LocalDateTime.now(ZoneId.systemDefault()));
    String stem = time + "-" + name.replaceAll("[^\\w+-]+", "-").replaceFirst("(.{40}).*", "$1");
    try {
      Files.createDirectories(parent);
      for (int attempt = 1; ; attempt++) {
        try {
          return new RunFolder(
              Files.createDirectory(parent.resolve(attempt == 1 ? stem : stem + "-" + attempt)));
        } catch (FileAlreadyExistsException anotherRunHasIt) {
          // Try the next number.
        }
      }
    } catch (IOException e) {
      throw unwritable(parent, e);
    }
  }

  /** Throws a {@link UsageException} if a run would overwrite something here. */
  public void requireUnused() {
    for (String file : FILES) {
      if (Files.exists(path.resolve(file))) {
        throw new UsageException(
            path
                + " already holds "
                + file
                + ", and is never overwritten; give --out a new folder");
      }
    }
  }

  RunWriter begin(Plan plan, String scenario, KeyPrefix prefix) {
    requireUnused();
    try {
      RunWriter writer = RunWriter.create(path, plan, scenario);
      Files.writeString(path.resolve(KEY_PREFIX), prefix.text());
      return writer;
    } catch (IOException e) {
      throw unwritable(path, e);
    }
  }

  KeyPrefix keyPrefix() {
    try {
      return new KeyPrefix(Files.readString(path.resolve(KEY_PREFIX)).replaceFirst("\\R\\z", ""));
    } catch (IOException e) {
      throw new UsageException(path + " is not a run's directory: it has no " + KEY_PREFIX);
    }
  }

  Path scenarioFile() {
    return path.resolve(RunFiles.SCENARIO);
  }

  Path historyFolder(int workload) {
    return path.resolve(HISTORIES).resolve(Integer.toString(workload));
  }

  void createHistoryFolders(int workloads) {
    try {
      for (int workload = 0; workload < workloads; workload++) {
        Files.createDirectories(historyFolder(workload));
      }
    } catch (IOException e) {
      throw unwritable(path, e);
    }
  }

  /** They are large, and the checks have kept what proves their findings. */
  void removeHistories() {
    remove(path.resolve(HISTORIES));
  }

  /** For a run that was refused, so that the same command can be given again. */
  public void discard() {
    FILES.forEach(file -> remove(path.resolve(file)));
    var _ = path.toFile().delete();
  }

  private static void remove(Path tree) {
    if (!Files.exists(tree)) {
      return;
    }
    try (Stream<Path> files = Files.walk(tree)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static RunException unwritable(Path folder, IOException cause) {
    String reason =
        switch (cause) {
          case FileAlreadyExistsException e -> e.getFile() + " is in the way";
          case AccessDeniedException _ -> "permission denied";
          case FileSystemException e when e.getReason() != null -> e.getReason();
          default -> String.valueOf(cause.getMessage());
        };
    return new RunException("The folder " + folder + " cannot be written: " + reason, cause);
  }
}

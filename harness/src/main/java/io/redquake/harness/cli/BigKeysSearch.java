package io.redquake.harness.cli;

import io.redquake.harness.bigkeys.CaptureScan;
import io.redquake.harness.bigkeys.DumpScan;
import io.redquake.harness.bigkeys.Findings;
import io.redquake.harness.bigkeys.LiveScan;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Secrets;
import io.redquake.harness.target.Target;
import io.redquake.harness.target.TargetSpec;
import io.redquake.reports.bigkeys.Limits;
import io.redquake.reports.bigkeys.Survey;
import io.redquake.reports.bigkeys.SurveyFiles;
import io.redquake.reports.bigkeys.SurveyReport;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * One {@code bigkeys}, from its options to its outputs.
 *
 * @param words the whole command line
 */
record BigKeysSearch(
    Map<BigKeysFlag, String> given, Map<String, String> targetSettings, List<String> words) {
  private static final long LARGEST_LIMIT = 1L << 50;
  private static final long HIGHEST_RATE = 1_000_000_000;
  private static final Type<Long> SIZE = Type.bytes(0, LARGEST_LIMIT);

  /** Gives the exit status. */
  int run(Main main, PrintWriter out, PrintWriter err) throws IOException {
    if (has(BigKeysFlag.TARGET) == has(BigKeysFlag.RDB)) {
      throw new UsageException("bigkeys needs either --target TARGET or --rdb FILE");
    }
    if (has(BigKeysFlag.CAPTURE) && !has(BigKeysFlag.TARGET)) {
      throw new UsageException(
          "--capture needs --target, whose COMMAND INFO tells which words are keys");
    }
    int mostRows = read(BigKeysFlag.ROWS, Type.integer(1, Integer.MAX_VALUE));
    SurveyReport.Gate gate = read(BigKeysFlag.FAIL_ON, Type.choice(SurveyReport.Gate.class));
    checkOutputs();
    Survey survey;
    try (ScanBar bar = new ScanBar(err, main.isTerminal(), main.interrupt())) {
      survey = scan(findings(), options(), bar);
    }
    SurveyReport report =
        new SurveyReport(survey, gate, "redquake" + OutFlag.words(Secrets.strip(words)));
    out.println(report.console(mostRows));
    write(BigKeysFlag.JSON, file -> SurveyFiles.json(survey, file));
    write(BigKeysFlag.CSV, file -> SurveyFiles.csv(survey, file));
    write(BigKeysFlag.HTML, file -> file.write(report.html()));
    return report.exitCode();
  }

  private Findings findings() {
    return new Findings(
        new Limits(
            read(BigKeysFlag.STRING_BYTES, SIZE),
            read(BigKeysFlag.SEVERE_STRING_BYTES, SIZE),
            read(BigKeysFlag.ELEMENTS, Type.count(0, LARGEST_LIMIT)),
            read(BigKeysFlag.COLLECTION_BYTES, SIZE)),
        read(BigKeysFlag.LIMIT, Type.integer(1, 100_000_000)),
        read(BigKeysFlag.HOT, Type.integer(0, 10_000)),
        read(BigKeysFlag.PREFIX_DEPTH, Type.integer(1, 100)));
  }

  private LiveScan.Options options() {
    return new LiveScan.Options(
        has(BigKeysFlag.DB)
            ? OptionalInt.of(read(BigKeysFlag.DB, Type.integer(0, Integer.MAX_VALUE)))
            : OptionalInt.empty(),
        has(BigKeysFlag.RATE) ? read(BigKeysFlag.RATE, Type.count(1, HIGHEST_RATE)) : HIGHEST_RATE,
        read(BigKeysFlag.SAMPLES, Type.integer(128, 100_000)),
        read(BigKeysFlag.TIMEOUT, Type.duration(Duration.ofMillis(1), Duration.ofHours(1))));
  }

  private Survey scan(Findings findings, LiveScan.Options options, ScanBar bar) throws IOException {
    if (has(BigKeysFlag.RDB)) {
      Path dump = files(BigKeysFlag.RDB).getFirst();
      return findings.survey(
          dump.toString(), DumpScan.run(dump, options.database(), findings, bar));
    }
    TargetSpec server = targetSpec();
    try (Target running = server.start(false)) {
      for (Path capture : files(BigKeysFlag.CAPTURE)) {
        try (Session session = SocketSession.open(running.endpoint(), options.timeout())) {
          CaptureScan.run(capture, session, findings);
        }
      }
      return findings.survey(server.label(), new LiveScan(options, findings, bar).run(running));
    }
  }

  private TargetSpec targetSpec() {
    Map<String, String> keys = new HashMap<>();
    targetSettings.forEach((path, value) -> keys.put(path.replaceFirst("^target\\.", ""), value));
    keys.put("use", Objects.requireNonNull(given.get(BigKeysFlag.TARGET)));
    return new Settings("the target", Node.of("--target", keys), Path.of(""))
        .readWhole(TargetSpec::read);
  }

  /** Before the scan, which may take an hour; and a slip must not cost the user an input. */
  private void checkOutputs() throws IOException {
    List<Path> taken = new ArrayList<>(files(BigKeysFlag.RDB, BigKeysFlag.CAPTURE));
    for (Path file : files(BigKeysFlag.JSON, BigKeysFlag.CSV, BigKeysFlag.HTML)) {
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

  private interface Content {
    void writeTo(Writer file) throws IOException;
  }

  private void write(BigKeysFlag flag, Content content) throws IOException {
    for (Path path : files(flag)) {
      try (Writer file = Files.newBufferedWriter(path)) {
        content.writeTo(file);
      }
    }
  }

  private boolean has(BigKeysFlag flag) {
    return given.containsKey(flag);
  }

  /** Of those flags that are given. */
  private List<Path> files(BigKeysFlag... flags) {
    return Stream.of(flags).map(given::get).filter(Objects::nonNull).map(Path::of).toList();
  }

  private <T> T read(BigKeysFlag flag, Type<T> type) {
    String text = Objects.requireNonNullElse(given.get(flag), String.valueOf(flag.fallback));
    return type.read(flag.option.substring(2), Node.of(flag.option, text));
  }
}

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
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "bigkeys",
    description = "Find big and hot keys, on a running server or in a dump file.")
final class BigKeysCommand extends Subcommand {
  private static final long LARGEST_LIMIT = 1L << 50;
  private static final Type<Long> SIZE = Type.bytes(0, LARGEST_LIMIT);

  @Option(
      names = "--target",
      paramLabel = "TARGET",
      description = "A server, such as redis://HOST:PORT. It is only read.")
  @Nullable String target;

  @Option(
      names = "--rdb",
      paramLabel = "FILE",
      description = "A dump of Redis 5 to 8 or Valkey 7 to 9.")
  @Nullable Path dump;

  @Option(
      names = "--capture",
      paramLabel = "FILE",
      description = "Count hot keys in what redis-cli MONITOR printed. Needs --target.")
  @Nullable Path capture;

  @Option(names = "--json", paramLabel = "FILE", description = "Also write JSON.")
  @Nullable Path json;

  @Option(names = "--csv", paramLabel = "FILE", description = "Also write CSV.")
  @Nullable Path csv;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page.")
  @Nullable Path html;

  @Option(
      names = "--fail-on",
      paramLabel = "big|severe",
      description = "Exit 1 if there is such a key.")
  SurveyReport.Gate gate = SurveyReport.Gate.NEVER;

  @Option(
      names = "--string-bytes",
      paramLabel = "SIZE",
      description = "A longer string is big (default: 10KB).")
  String stringBytes = "10KB";

  @Option(
      names = "--severe-string-bytes",
      paramLabel = "SIZE",
      description = "A longer string is severe (default: 1MB).")
  String severeStringBytes = "1MB";

  @Option(
      names = "--elements",
      paramLabel = "N",
      description = "A collection with more is big (default: 5000).")
  String elements = "5000";

  @Option(
      names = "--collection-bytes",
      paramLabel = "SIZE",
      description = "A larger collection is big (default: 10MB).")
  String collectionBytes = "10MB";

  @Option(
      names = "--db",
      paramLabel = "N",
      description = "One database (default: the URI's, or else all).")
  @Nullable String database;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "The most keys a second (default: no limit).")
  String rate = "1000M";

  @Option(
      names = "--samples",
      paramLabel = "N",
      description = "The most elements that the server reads to size a key (default: 5000).")
  String samples = "5000";

  @Option(
      names = "--hot",
      paramLabel = "N",
      description = "How many hot keys to list (default: 10).")
  String hot = "10";

  @Option(
      names = "--prefix-depth",
      paramLabel = "N",
      description = "Total by the name up to its N-th colon (default: 1).")
  String prefixDepth = "1";

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "The most rows of a printed table (default: 200).")
  String rows = "200";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most big keys to keep, the largest first (default: 100k).")
  String limit = "100k";

  @Option(names = "--timeout", paramLabel = "TIME", description = "For each reply (default: 30s).")
  String timeout = "30s";

  @Option(
      names = "--set",
      paramLabel = "target.KEY=VALUE",
      description = "A target's ca, cert, key or protocol.")
  Map<String, String> targetSettings = new HashMap<>();

  @Override
  public Integer call() throws IOException {
    if ((target == null) == (dump == null)) {
      throw new UsageException("bigkeys needs either --target TARGET or --rdb FILE");
    }
    if (capture != null && target == null) {
      throw new UsageException(
          "--capture needs --target, whose COMMAND INFO tells which words are keys");
    }
    int mostRows = read("--rows", rows, Type.integer(1, Integer.MAX_VALUE));
    checkOutputs();
    Survey survey = scan();
    List<String> words = Secrets.strip(spec.commandLine().getParseResult().originalArgs());
    SurveyReport report = new SurveyReport(survey, gate, "redquake" + OutFlag.words(words));
    out().println(report.console(mostRows));
    write(json, file -> SurveyFiles.json(survey, file));
    write(csv, file -> SurveyFiles.csv(survey, file));
    write(html, file -> file.write(report.html()));
    return report.exitCode();
  }

  private Survey scan() throws IOException {
    Findings findings =
        new Findings(
            new Limits(
                read("--string-bytes", stringBytes, SIZE),
                read("--severe-string-bytes", severeStringBytes, SIZE),
                read("--elements", elements, Type.count(0, LARGEST_LIMIT)),
                read("--collection-bytes", collectionBytes, SIZE)),
            read("--limit", limit, Type.integer(1, 100_000_000)),
            read("--hot", hot, Type.integer(0, 10_000)),
            read("--prefix-depth", prefixDepth, Type.integer(1, 100)));
    LiveScan.Options options =
        new LiveScan.Options(
            database == null
                ? OptionalInt.empty()
                : OptionalInt.of(read("--db", database, Type.integer(0, Integer.MAX_VALUE))),
            read("--rate", rate, Type.count(1, 1_000_000_000)),
            read("--samples", samples, Type.integer(128, 100_000)),
            read("--timeout", timeout, Type.duration(Duration.ofMillis(1), Duration.ofHours(1))));
    try (ScanBar bar =
        new ScanBar(spec.commandLine().getErr(), main.isTerminal(), main.interrupt())) {
      if (dump != null) {
        return findings.survey(
            dump.toString(), DumpScan.run(dump, options.database(), findings, bar));
      }
      TargetSpec server = targetSpec();
      try (Target running = server.start(false)) {
        if (capture != null) {
          try (Session session = SocketSession.open(running.endpoint(), options.timeout())) {
            CaptureScan.run(capture, session, findings);
          }
        }
        return findings.survey(
            server.label(), new LiveScan(options, findings, bar).run(running.seeds()));
      }
    }
  }

  private TargetSpec targetSpec() {
    Map<String, String> keys = new HashMap<>();
    targetSettings.forEach((path, value) -> keys.put(path.replaceFirst("^target\\.", ""), value));
    keys.put("use", Objects.requireNonNull(target));
    return new Settings("the target", Node.of("--target", keys), Path.of(""))
        .readWhole(TargetSpec::read);
  }

  /** Before the scan, which may take an hour; and a slip must not cost the user an input. */
  private void checkOutputs() throws IOException {
    List<Path> taken = new ArrayList<>(Stream.of(dump, capture).filter(Objects::nonNull).toList());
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

  private interface Content {
    void writeTo(Writer file) throws IOException;
  }

  private static void write(@Nullable Path path, Content content) throws IOException {
    if (path != null) {
      try (Writer file = Files.newBufferedWriter(path)) {
        content.writeTo(file);
      }
    }
  }

  private static <T> T read(String flag, String text, Type<T> type) {
    return type.read(flag.substring(2), Node.of(flag, text));
  }
}

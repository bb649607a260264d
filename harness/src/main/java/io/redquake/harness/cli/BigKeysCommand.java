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
import io.redquake.reports.bigkeys.SurveyReport;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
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
  private static final long HIGHEST_RATE = 1_000_000_000;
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
  @Nullable Path rdb;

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
      description = "Exit 1 if there is such a key (default: never).")
  String failOn = "never";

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
  @Nullable String db;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "The most keys a second (default: no limit).")
  @Nullable String rate;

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
    if ((target == null) == (rdb == null)) {
      throw new UsageException("bigkeys needs either --target TARGET or --rdb FILE");
    }
    if (capture != null && target == null) {
      throw new UsageException(
          "--capture needs --target, whose COMMAND INFO tells which words are keys");
    }
    int mostRows = read("rows", rows, Type.integer(1, Integer.MAX_VALUE));
    SurveyReport.Gate gate = read("fail-on", failOn, Type.choice(SurveyReport.Gate.class));
    SurveyOutputs outputs = new SurveyOutputs(json, csv, html);
    outputs.check(Stream.of(rdb, capture).filter(Objects::nonNull).toList());
    Survey survey;
    try (ScanBar bar =
        new ScanBar(spec.commandLine().getErr(), main.isTerminal(), main.interrupt())) {
      survey = scan(findings(), options(), bar);
    }
    String words = OutFlag.words(Secrets.strip(spec.commandLine().getParseResult().originalArgs()));
    SurveyReport report = new SurveyReport(survey, gate, "redquake" + words);
    out().println(report.console(mostRows));
    outputs.write(report);
    return report.exitCode();
  }

  private Findings findings() {
    return new Findings(
        new Limits(
            read("string-bytes", stringBytes, SIZE),
            read("severe-string-bytes", severeStringBytes, SIZE),
            read("elements", elements, Type.count(0, LARGEST_LIMIT)),
            read("collection-bytes", collectionBytes, SIZE)),
        read("limit", limit, Type.integer(1, 100_000_000)),
        read("hot", hot, Type.integer(0, 10_000)),
        read("prefix-depth", prefixDepth, Type.integer(1, 100)));
  }

  private LiveScan.Options options() {
    return new LiveScan.Options(
        db == null
            ? OptionalInt.empty()
            : OptionalInt.of(read("db", db, Type.integer(0, Integer.MAX_VALUE))),
        rate == null ? HIGHEST_RATE : read("rate", rate, Type.count(1, HIGHEST_RATE)),
        read("samples", samples, Type.integer(128, 100_000)),
        read("timeout", timeout, Type.duration(Duration.ofMillis(1), Duration.ofHours(1))));
  }

  private Survey scan(Findings findings, LiveScan.Options options, ScanBar bar) throws IOException {
    if (rdb != null) {
      return findings.survey(rdb.toString(), DumpScan.run(rdb, options.database(), findings, bar));
    }
    TargetSpec server = targetSpec();
    try (Target running = server.start(false)) {
      if (capture != null) {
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
    keys.put("use", Objects.requireNonNull(target));
    return new Settings("the target", Node.of("--target", keys), Path.of(""))
        .readWhole(TargetSpec::read);
  }

  private static <T> T read(String name, String text, Type<T> type) {
    return type.read(name, Node.of("--" + name, text));
  }
}

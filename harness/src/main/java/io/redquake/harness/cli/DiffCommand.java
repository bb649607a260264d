package io.redquake.harness.cli;

import io.redquake.harness.compare.Variant;
import io.redquake.harness.diff.DiffRun;
import io.redquake.harness.run.RunFolder;
import io.redquake.harness.scenario.Draft;
import io.redquake.harness.target.Secrets;
import io.redquake.reports.Reports;
import io.redquake.reports.diff.ReplyDiff;
import io.redquake.reports.store.RunFiles;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "diff",
    description = "Send two servers the same commands, and list where their replies differ.")
final class DiffCommand extends Subcommand {
  private static final int MOST_SEQUENCES = 100_000;

  @Option(
      names = "--target",
      paramLabel = "NAME=TARGET",
      description = "Give it twice; the first is the standard.")
  List<String> targets = new ArrayList<>();

  @Option(names = "--seed", paramLabel = "N", description = "Decides the commands (default: 1).")
  long seed = 1;

  @Option(
      names = "--sequences",
      paramLabel = "N",
      description = "Sequences of 500 steps, in each protocol (default: 50).")
  int sequences = 50;

  @Option(
      names = "--allow",
      paramLabel = "KIND",
      split = ",",
      description = "Report but pass these differences: error-text, unsupported.")
  List<String> allowed = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "NAME.PATH=VALUE",
      description =
          "A value of one target, such as new.config.hz=100 or live.ca=ca.pem. Repeatable.")
  List<String> assignments = new ArrayList<>();

  @Option(
      names = "--key-prefix",
      paramLabel = "TEXT",
      description = "Begins every key, before the run's id (default: rq:).")
  String keyPrefix = "rq:";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The longest wait for a reply (default: 30s).")
  String timeout = "30s";

  @Option(
      names = "--allow-disruption",
      description = "Go on although a server given by its URI is so old that it may crash.")
  boolean allowDisruption;

  @Mixin OutFlag destination = new OutFlag();

  @Override
  public Integer call() throws IOException {
    if (targets.size() != 2) {
      throw new UsageException("diff needs two servers: give --target NAME=TARGET twice");
    }
    if (sequences < 1 || sequences > MOST_SEQUENCES) {
      throw new UsageException("--sequences must be from 1 to " + MOST_SEQUENCES);
    }
    // SORT's patterns begin with it, where * and -> have a meaning.
    if (!keyPrefix.matches("[\\w:./@#-]{0,100}")) {
      throw new UsageException("--key-prefix: diff takes letters, digits and _ : . / @ # - only");
    }
    Draft draft = Draft.empty().with("load.timeout", Node.of("--timeout", timeout));
    List<Variant> variants = Variant.of(draft, targets, List.of());
    for (String assignment : assignments) {
      if (variants.stream().noneMatch(variant -> assignment.startsWith(variant.name() + "."))) {
        throw new UsageException("--set: the path must begin with a target's name and a dot");
      }
    }
    List<DiffRun.Side> sides = variants.stream().map(this::side).toList();
    Duration wait = draft.read().load().timeout();
    var options =
        new DiffRun.Options(
            seed, sequences, keyPrefix, wait, allowedKinds(), allowDisruption, command());
    Path directory = destination.create("diff");
    try {
      DiffRun run = new DiffRun(options, main.interrupt());
      RunFiles.write(directory.resolve(RunFiles.DIFF), run.run(sides.getFirst(), sides.getLast()));
    } catch (RuntimeException withoutAResult) {
      new RunFolder(directory).discard();
      throw withoutAResult;
    }
    return conclude(Reports.build(directory));
  }

  private DiffRun.Side side(Variant variant) {
    Draft draft = variant.draft();
    for (String assignment : assignments) {
      if (assignment.startsWith(variant.name() + ".")) {
        draft = draft.set("--set", "target" + assignment.substring(variant.name().length()));
      }
    }
    // Each side starts in RESP2, and the run itself goes on to RESP3.
    return new DiffRun.Side(
        variant.name(), draft.set("--set", "target.protocol=2").read().target());
  }

  private Set<ReplyDiff.Kind> allowedKinds() {
    Set<ReplyDiff.Kind> kinds = new TreeSet<>();
    for (String word : allowed) {
      kinds.add(
          switch (word.strip()) {
            case "error-text" -> ReplyDiff.Kind.ERROR_TEXT;
            case "unsupported" -> ReplyDiff.Kind.UNSUPPORTED;
            default -> throw new UsageException("--allow: expected error-text or unsupported");
          });
    }
    return kinds;
  }

  private String command() {
    List<String> words = new ArrayList<>();
    targets.forEach(target -> words.addAll(List.of("--target", target)));
    assignments.forEach(assignment -> words.addAll(List.of("--set", assignment)));
    allowed.forEach(kind -> words.addAll(List.of("--allow", kind)));
    words.addAll(keyPrefix.equals("rq:") ? List.of() : List.of("--key-prefix", keyPrefix));
    words.addAll(allowDisruption ? List.of("--allow-disruption") : List.of());
    words.addAll(List.of("--seed", "" + seed, "--sequences", "" + sequences));
    return "redquake diff" + OutFlag.words(Secrets.strip(words));
  }
}

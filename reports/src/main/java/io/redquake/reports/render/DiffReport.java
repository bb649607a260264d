package io.redquake.reports.render;

import io.redquake.reports.diff.ReplyDiff;
import io.redquake.reports.diff.ReplyDiff.Kind;
import io.redquake.reports.diff.ReplyDiff.Row;
import io.redquake.reports.render.Summary.Tile;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The reports of {@code diff}. */
public record DiffReport(ReplyDiff diff, Summary summary) implements Report {
  public static DiffReport read(Path directory) throws IOException {
    ReplyDiff diff = RunFiles.read(directory.resolve(RunFiles.DIFF), ReplyDiff.class);
    List<Tile> tiles = new ArrayList<>();
    tiles.add(
        new Tile(
            "Replies compared",
            Show.count(diff.compared()),
            "of " + Show.count(diff.commands().size(), "command")));
    for (Kind kind : Kind.values()) {
      long commands = diff.commands().stream().filter(row -> row.count(kind) > 0).count();
      String note = diff.allowed().contains(kind) ? "allowed" : "";
      tiles.add(new Tile(title(kind), Show.count(commands, "command"), note));
    }
    String load =
        "%s from seed %d, with %s as the standard"
            .formatted(
                Show.count(diff.sequences(), "sequence"), diff.seed(), describe(diff.standard()));
    return new DiffReport(
        diff,
        new Summary(
            "Reply differences",
            describe(diff.candidate()),
            load,
            judge(diff),
            tiles,
            List.of(table("Commands that differ", differing(diff))),
            diff.command(),
            diff.startEpochMillis(),
            diff.seconds()));
  }

  public static String title(Kind kind) {
    return switch (kind) {
      case WRONG -> "Wrong";
      case UNSUPPORTED -> "Unsupported";
      case ERROR_TEXT -> "Error text only";
    };
  }

  private static String describe(ReplyDiff.Server server) {
    return server.name() + (server.software().isEmpty() ? "" : " (" + server.software() + ")");
  }

  /** The gravest first. */
  public static List<Row> differing(ReplyDiff diff) {
    return Stream.of(Kind.values())
        .flatMap(kind -> diff.commands().stream().filter(row -> row.count(kind) > 0))
        .distinct()
        .toList();
  }

  private static Judgement judge(ReplyDiff diff) {
    List<Finding> findings = new ArrayList<>();
    if (diff.stoppedBy() != null) {
      Verdict verdict = diff.broken() ? Verdict.ERROR : Verdict.INCONCLUSIVE;
      findings.add(new Finding(Finding.Subject.RUN, "finished", verdict, diff.stoppedBy()));
    }
    Stream.concat(differing(diff).stream(), diff.commands().stream())
        .distinct()
        .forEach(row -> findings.add(judge(row, diff.allowed())));
    String passed =
        Show.count(diff.compared())
            + (differing(diff).isEmpty()
                ? " replies were compared, and none differs."
                : " replies were compared, and they differ only as allowed.");
    return new Judgement(findings, List.of(passed), diff.notes());
  }

  private static Finding judge(Row row, Set<Kind> allowed) {
    for (Kind kind : Kind.values()) {
      if (row.count(kind) > 0 && !allowed.contains(kind)) {
        String share = Show.count(row.count(kind)) + " of " + Show.count(row.compared(), "call");
        String detail =
            switch (kind) {
              case WRONG -> " is answered differently in " + share + ".";
              case UNSUPPORTED -> " is known to only one of the servers.";
              case ERROR_TEXT -> " is refused in other words in " + share + ".";
            };
        return new Finding(
            Finding.Subject.COMPARISON, row.command(), Verdict.INCORRECT, row.command() + detail);
      }
    }
    String detail = Show.count(row.compared(), "call") + " compared.";
    return new Finding(Finding.Subject.COMPARISON, row.command(), Verdict.PASS, detail);
  }

  private static Table table(String title, List<Row> rows) {
    Table table = Table.of(title, "command", "compared", "wrong", "unsupported", "error text");
    for (Row row : rows) {
      table.add(
          row.command(),
          Show.count(row.compared()),
          Show.count(row.wrong()),
          Show.count(row.unsupported()),
          Show.count(row.errorText()));
    }
    return table;
  }

  @Override
  public List<Table> details() {
    return List.of(table("All commands", diff.commands()));
  }

  @Override
  public ObjectNode result() {
    ObjectNode result = Json.result("diff", summary).put("compared", diff.compared());
    result.set("standard", RunFiles.JSON.valueToTree(diff.standard()));
    result.set("candidate", RunFiles.JSON.valueToTree(diff.candidate()));
    result.set("commands", RunFiles.JSON.valueToTree(diff.commands()));
    return result;
  }

  @Override
  public String html() {
    return Html.page("diff.jte", this);
  }

  /** The page has no charts. */
  public ObjectNode charts() {
    return Json.object();
  }
}

package io.redquake.reports.bigkeys;

import io.redquake.reports.render.ConsoleText;
import io.redquake.reports.render.Html;
import io.redquake.reports.render.Summary;
import io.redquake.reports.render.Table;
import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Judgement;
import io.redquake.reports.verdict.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A survey for people: a table for the terminal, and a page. */
public record SurveyReport(Survey survey, Gate gate, String command) {
  /** More would make the page slow to open. */
  private static final int MOST_PAGE_ROWS = 5_000;

  private static final int LONGEST_NAME = 100;
  private static final int NAMES_IN_A_WARNING = 3;

  /** Which findings fail a CI job. */
  public enum Gate {
    NEVER,
    BIG,
    SEVERE
  }

  public int exitCode() {
    return judgement().verdict().exitCode();
  }

  public String console(int mostRows) {
    List<String> lines = new ArrayList<>(List.of(survey.source() + ": " + scope()));
    for (Table table : tables(mostRows)) {
      lines.add("");
      lines.add(table.title());
      lines.addAll(ConsoleText.layOut(table));
    }
    lines.add("");
    remarks(mostRows).forEach(remark -> lines.add("Note: " + remark));
    Judgement judgement = judgement();
    String lead = judgement.verdict() == Verdict.PASS ? "" : judgement.verdict() + ": ";
    judgement.reasons().forEach(reason -> lines.add(lead + reason));
    return lines.stream().map(Show::plain).collect(Collectors.joining(System.lineSeparator()));
  }

  public String html() {
    long bytes = new Survey.Group(survey.keys()).bytes();
    return Html.page(
        "bigkeys.jte",
        new Summary(
            "Big keys",
            survey.source(),
            scope(),
            judgement().with(List.of(), remarks(MOST_PAGE_ROWS)),
            List.of(
                new Summary.Tile("keys scanned", Show.count(survey.scanned()), ""),
                new Summary.Tile("big", Show.count(survey.found()), ""),
                new Summary.Tile("severe", Show.count(survey.severe()), ""),
                new Summary.Tile("their size", Show.bytes(bytes), "estimated")),
            tables(MOST_PAGE_ROWS),
            command,
            survey.startEpochMillis(),
            survey.seconds()));
  }

  private String scope() {
    return "%s in %s; %s"
        .formatted(
            Show.count(survey.scanned(), "key"),
            Show.nanos(survey.seconds() * 1e9),
            survey.limits().describe());
  }

  private Judgement judgement() {
    String found =
        survey.found() == 0
            ? "No key is over the limits."
            : Show.count(survey.found(), "big key")
                + ", "
                + Show.count(survey.severe())
                + " severe.";
    List<Finding> findings = new ArrayList<>();
    if (gate != Gate.NEVER && (gate == Gate.BIG ? survey.found() : survey.severe()) > 0) {
      findings.add(new Finding(Finding.Subject.RUN, "big keys", Verdict.FAILED, found));
    }
    if (!survey.complete()) {
      findings.add(
          new Finding(
              Finding.Subject.RUN,
              "scan",
              Verdict.INCONCLUSIVE,
              "The scan was interrupted, so there may be more."));
    }
    return new Judgement(findings, List.of(found), List.of());
  }

  private List<String> remarks(int mostRows) {
    List<String> remarks = new ArrayList<>(survey.notes());
    if (survey.keys().size() > mostRows) {
      remarks.add(
          "The table has the " + Show.count(mostRows) + " largest; --json and --csv list all.");
    }
    if (survey.keys().stream().anyMatch(BigKey::estimated)) {
      remarks.add("A size marked ~ is an estimate of the memory that the key takes.");
    }
    return remarks;
  }

  private List<Table> tables(int mostRows) {
    return List.of(keys(mostRows), prefixes(mostRows), expiries(mostRows), hotKeys(), advice())
        .stream()
        .filter(table -> !table.rows().isEmpty())
        .toList();
  }

  private Table keys(int mostRows) {
    boolean cluster = survey.keys().stream().anyMatch(key -> !key.node().isEmpty());
    Table table =
        Table.of(
            "Big keys",
            "key",
            cluster ? "node" : "db",
            "type",
            "elements",
            "size",
            "encoding",
            "TTL",
            "severity");
    for (BigKey key : survey.keys().stream().limit(mostRows).toList()) {
      table.add(
          shortened(key.name().shown()),
          cluster ? key.node() : String.valueOf(key.database()),
          key.type(),
          Show.count(key.elements()),
          (key.estimated() && key.bytes() != null ? "~" : "") + Show.bytes(key.bytes()),
          Objects.requireNonNullElse(key.encoding(), Show.MISSING),
          ttl(key.ttlMillis()),
          SurveyFiles.severity(key));
    }
    return table;
  }

  private Table prefixes(int mostRows) {
    Table table = Table.of("Totals by prefix", "prefix", "big keys", "elements", "size");
    for (Survey.Group group : survey.byPrefix().stream().limit(mostRows).toList()) {
      String prefix = group.first().prefix();
      table.add(
          prefix.isEmpty() ? "(none)" : shortened(prefix),
          Show.count(group.keys().size()),
          Show.count(group.elements()),
          size(group));
    }
    return table;
  }

  private Table expiries(int mostRows) {
    Table table =
        Table.of(
            "Warning: these expire together and may stall the server; add jitter to their TTLs",
            "keys",
            "count",
            "size",
            "TTL");
    for (Survey.Group group : survey.expiringTogether().stream().limit(mostRows).toList()) {
      String names =
          group.keys().stream()
              .limit(NAMES_IN_A_WARNING)
              .map(key -> shortened(key.name().shown()))
              .collect(Collectors.joining(", "));
      table.add(
          names + (group.keys().size() > NAMES_IN_A_WARNING ? ", ..." : ""),
          Show.count(group.keys().size()),
          size(group),
          ttl(group.first().ttlMillis()));
    }
    return table;
  }

  private Table hotKeys() {
    Table table = Table.of("Hot keys", "key", "db", "uses", "counted as");
    for (HotKey key : survey.hotKeys()) {
      table.add(
          shortened(key.name().shown()),
          String.valueOf(key.database()),
          Show.count(key.uses()),
          key.source() == HotKey.Source.CAPTURE
              ? "commands in the capture"
              : "the server's logarithmic counter");
    }
    return table;
  }

  private Table advice() {
    Table table = Table.of("What to do", "type", "advice");
    survey.keys().stream()
        .map(key -> List.of(key.type(), key.advice()))
        .distinct()
        .forEach(table.rows()::add);
    return table;
  }

  private static String size(Survey.Group group) {
    return (group.keys().stream().anyMatch(BigKey::estimated) ? "~" : "")
        + Show.bytes(group.bytes());
  }

  private static String shortened(String name) {
    return name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name;
  }

  private static String ttl(@Nullable Long millis) {
    if (millis == null) {
      return Show.MISSING;
    }
    Duration ttl = Duration.ofMillis(millis);
    if (ttl.toHours() >= 2) {
      return ttl.toDays() >= 2 ? Show.count(ttl.toDays()) + " d" : ttl.toHours() + " h";
    }
    return ttl.toMinutes() >= 2 ? ttl.toMinutes() + " min" : Show.millis(millis);
  }
}

@import io.redquake.reports.diff.ReplyDiff
@import io.redquake.reports.render.DiffReport
@import io.redquake.reports.text.Show
@param DiffReport report
@template.parts.page(summary = report.summary(), script = "tables.js", charts = report.charts(), content = @`
@template.parts.sections(report.summary().tables())
@for(ReplyDiff.Row row : DiffReport.differing(report.diff()))
<section>
  <h2>${Show.plain(row.command())}</h2>
  @for(ReplyDiff.Example example : row.examples())
  <div class="card example">
    <p>
      <span class="badge ${example.kind() == ReplyDiff.Kind.WRONG ? "incorrect" : "unknown"}">${DiffReport.title(example.kind())}</span>
      <span class="muted">${example.repeatable() ? "Paste into" : "It did not come again in"} <code>redis-cli -${example.protocol()}</code></span>
    </p>
    <pre>${String.join("\n", example.commands().stream().map(Show::plain).toList())}</pre>
    <dl class="pairs">
      <dt>Request</dt><dd><code>${Show.plain(example.request())}</code></dd>
      <dt>${Show.plain(report.diff().standard().name())}</dt><dd><code>${Show.plain(example.expected())}</code></dd>
      <dt>${Show.plain(report.diff().candidate().name())}</dt><dd><code>${Show.plain(example.actual())}</code></dd>
    </dl>
  </div>
  @endfor
</section>
@endfor
@template.parts.sections(report.details())
`)

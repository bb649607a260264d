@import io.redquake.reports.compare.Comparison
@import io.redquake.reports.compare.Side
@import io.redquake.reports.facts.Check
@import io.redquake.reports.render.ComparisonReport
@import io.redquake.reports.render.SideTables
@import io.redquake.reports.text.Show
@import java.util.List
@param ComparisonReport report
!{Comparison comparison = report.comparison();}
!{List<String> operations = comparison.operations();}
@template.parts.page(summary = report.summary(), script = "comparison.js", charts = report.charts(), content = @`
@for(Side side : comparison.sides())
!{List<Check> violations = ComparisonReport.worstChecks(side).stream().filter(check -> check.outcome() == Check.Outcome.INVALID).toList();}
@if(!violations.isEmpty())
<section>
  <h2>Violations on ${Show.plain(side.name())}</h2>
  <div class="card list">@template.parts.checks(violations)</div>
</section>
@endif
@endfor
!{boolean many = comparison.sides().size() > 4 || comparison.candidates().isEmpty();}
@if(many)@template.parts.sections(SideTables.of(comparison.sides()))@endif
@if(!comparison.candidates().isEmpty())
<div>
@template.parts.toolbar(operations = operations, content = @`<span class="muted hint">All intervals hold together with 99% confidence. Same: within 5% of equal. Undecided: the noise is larger than the difference.</span>`)
@for(Comparison.Candidate candidate : comparison.candidates())
<section class="candidate">
  <h2>${Show.plain(candidate.name())} <span class="muted">against</span> ${Show.plain(comparison.baseline().name())}</h2>
  @for(int i = 0; i <= operations.size(); i++)
  !{String operation = i == 0 ? null : operations.get(i - 1);}
  <div class="card" data-operation="${i}" hidden="${i > 0}">@template.parts.ratios(candidate.of(operation), comparison.baseline().name(), candidate.name())</div>
  @endfor
</section>
@endfor
<section>
  <h2>Side by side</h2>
  <div id="overall" class="card"></div>
  <div id="steps" class="halves"></div>
</section>
</div>
@endif
@if(!many)@template.parts.sections(SideTables.of(comparison.sides()))@endif
@template.parts.sections(List.of(report.checks(), report.differences()))
<section>
  <h2>The same on every side</h2>
  <div class="card columns">@template.parts.pairs(report.sharedSetup())</div>
</section>
`)

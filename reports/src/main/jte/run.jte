@import io.redquake.reports.analysis.Analysis
@import io.redquake.reports.facts.Check
@import io.redquake.reports.facts.Plan
@import io.redquake.reports.facts.Threshold.Period
@import io.redquake.reports.render.RunReport
@import io.redquake.reports.render.RunTables
@import io.redquake.reports.text.Show
@import io.redquake.reports.verdict.Finding
@import java.util.List
@import java.util.Map
@param RunReport report
!{Analysis analysis = report.analysis();}
!{List<Check> checks = analysis.run().all(Check.class);}
!{List<Check> violations = checks.stream().filter(check -> check.outcome() == Check.Outcome.INVALID).toList();}
!{List<Check> others = checks.stream().filter(check -> check.outcome() != Check.Outcome.INVALID).toList();}
!{boolean faulty = !analysis.periods().windows().isEmpty();}
!{String latency = analysis.plan().load().closedLoop() ? "Service time" : "Latency";}
@template.parts.page(summary = report.summary(), script = "run.js", charts = report.charts(), content = @`
@if(!violations.isEmpty())
<section id="violations">
  <h2>Violations</h2>
  <div class="card list">@template.parts.checks(violations, analysis.run().faults())</div>
</section>
@endif
@if(analysis.total().counts().scheduled() > 0)
<div>
@template.parts.toolbar(operations = analysis.plan().operations().stream().map(Plan.Operation::fullName).toList(), content = @`
  <button id="whole-run" type="button" disabled>Whole run</button>
  <span class="muted hint">Drag across a timeline to zoom.@if(faulty) <i class="key fault"></i>fault <i class="key recovery"></i>recovery@endif</span>
`)
<section class="timelines">
  <div id="timelines" class="card"></div>
  @template.parts.spikes(report.spikes())
</section>
<section>
  <h2>${latency} by percentile</h2>
  <div class="halves"><div id="against-service" class="card"></div>@if(faulty)<div id="against-faults" class="card"></div>@endif</div>
</section>
</div>
<section id="operations">
  <h2>Operations
    @if(faulty)
    <select id="period" aria-label="Period"><option value="all">whole run</option><option value="steady">steady</option><option value="faults">in faults</option></select>
    @endif
  </h2>
  @for(Period period : faulty ? List.of(Period.values()) : List.of(Period.ALL))
  <div class="card" data-period="${Show.word(period)}" hidden="${period != Period.ALL}">@template.parts.table(RunTables.operations(analysis, period))</div>
  @endfor
  <div class="card">@template.parts.table(RunTables.percentiles(analysis))</div>
  <p class="muted">@if(analysis.plan().load().closedLoop())Times are service time only.@else Latency runs from the time an operation was due, service time from the time it was written.@endif A dash stands for a percentile that too few samples support.</p>
</section>
@endif
@if(faulty)
<section id="faults">
  <h2>Faults</h2>
  @template.parts.faults(analysis.periods().windows())
</section>
@endif
@template.parts.sections(List.of(RunTables.nodes(analysis), RunTables.errors(analysis), RunTables.figures(analysis)))
@if(!others.isEmpty())
<section id="checks">
  <h2>${violations.isEmpty() ? "Checks" : "Other checks"}</h2>
  <div class="card list">@template.parts.checks(others)</div>
</section>
@endif
<section id="thresholds">
  <h2>Thresholds and conditions</h2>
  <div class="card list">
    @template.parts.findings(report.summary().judgement().about(Finding.Subject.THRESHOLD))
    @template.parts.findings(report.summary().judgement().about(Finding.Subject.RUN))
  </div>
</section>
@if(!report.baseline().isEmpty())
<section id="baseline">
  <h2>Against the baseline</h2>
  <div class="card">@template.parts.ratios(report.baseline(), "baseline", "this run")</div>
</section>
@endif
<section id="setup">
  <h2>Setup</h2>
  <div class="cards">
  @for(Map.Entry<String, Map<String, String>> group : RunTables.setup(analysis).entrySet())
    <article class="card">
      <h3>${group.getKey()}</h3>
      @template.parts.pairs(group.getValue())
    </article>
  @endfor
  </div>
</section>
`)

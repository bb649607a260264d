@import io.redquake.reports.render.CapacityReport
@param CapacityReport report
@template.parts.page(summary = report.summary(), script = "capacity.js", charts = report.charts(), content = @`
<section>
  <h2>Latency against throughput</h2>
  <div id="curves" class="card"></div>
</section>
@template.parts.sections(report.summary().tables())
@template.parts.sections(report.details())
`)

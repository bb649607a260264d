@import io.redquake.reports.render.CapacityReport
@import io.redquake.reports.render.Table
@import java.util.List
@param CapacityReport report
@template.parts.page(summary = report.summary(), script = "capacity.js", charts = report.charts(), content = @`
<section>
  <h2>Latency against throughput</h2>
  <div id="curves" class="card"></div>
</section>
@for(List<Table> tables : List.of(report.summary().tables(), report.details()))
@for(Table table : tables)
@if(!table.rows().isEmpty())
<section>
  <h2>${table.title()}</h2>
  <div class="card">@template.parts.table(table)</div>
</section>
@endif
@endfor
@endfor
`)

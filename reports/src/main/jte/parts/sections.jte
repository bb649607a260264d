@import io.redquake.reports.render.Table
@import java.util.List
@param List<Table> tables
@for(Table table : tables)
@if(!table.rows().isEmpty())
<section>
  <h2>${table.title()}</h2>
  <div class="card">@template.parts.table(table)</div>
</section>
@endif
@endfor

@import io.redquake.reports.render.Summary
@import io.redquake.reports.render.Table
@import tools.jackson.databind.node.JsonNodeFactory
@param Summary summary
@template.parts.page(summary = summary, script = "tables.js", charts = JsonNodeFactory.instance.objectNode(), content = @`
@for(Table table : summary.tables())
<section>
  <h2>${table.title()}</h2>
  <div class="card">@template.parts.table(table)</div>
</section>
@endfor
`)

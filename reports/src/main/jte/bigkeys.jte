@import io.redquake.reports.render.Summary
@import tools.jackson.databind.node.JsonNodeFactory
@param Summary summary
@template.parts.page(summary = summary, script = "tables.js", charts = JsonNodeFactory.instance.objectNode(), content = @`
@template.parts.sections(summary.tables())
`)

@import gg.jte.Content
@import io.redquake.reports.render.Html
@import io.redquake.reports.render.Summary
@import io.redquake.reports.text.Show
@import java.util.List
@import tools.jackson.databind.node.ObjectNode
@param Summary summary
@param String script
@param ObjectNode charts
@param Content content
!{String verdict = summary.judgement().verdict().word();}
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${summary.verdictInCapitals()}: ${Show.plain(summary.name())} · Redquake</title>
$unsafe{"<style>" + Html.styles() + "</style>"}
</head>
<body>
<header class="masthead">
  <span class="brand"><svg viewBox="0 0 28 16" aria-hidden="true"><path d="M1 8h6l3-6 4 13 3-10 2 3h8"></path></svg>Redquake</span>
  <span class="muted">${Html.time(summary.startEpochMillis())}</span>
  <button id="theme" type="button">Light / dark</button>
</header>
<main>
<section class="hero ${verdict}">
  <div class="headline">
    <span id="verdict" class="verdict ${verdict}">${verdict}</span>
    <div>
      <h1>${Show.plain(summary.name())} <span class="muted">on</span> ${Show.plain(summary.subject())}</h1>
      <p class="muted">${summary.load()}</p>
    </div>
  </div>
  <div id="reasons">
  !{List<String> reasons = summary.judgement().reasons();}
  @for(String reason : reasons.subList(0, summary.reasonsThatFit()))
    <p>${Show.plain(reason)}</p>
  @endfor
  @if(reasons.size() > summary.reasonsThatFit())
    <details>
      <summary>${reasons.size() - summary.reasonsThatFit()} more</summary>
      @for(String reason : reasons.subList(summary.reasonsThatFit(), reasons.size()))
      <p>${Show.plain(reason)}</p>
      @endfor
    </details>
  @endif
  </div>
  @for(String remark : summary.judgement().remarks())
    <p class="remark">${Show.plain(remark)}</p>
  @endfor
  @if(!summary.tiles().isEmpty())
  <dl class="tiles">
    @for(Summary.Tile tile : summary.tiles())
    <div><dt>${Show.plain(tile.label())}</dt><dd><b>${tile.value()}</b><span>${Show.plain(tile.note())}</span></dd></div>
    @endfor
  </dl>
  @endif
</section>
${content}
<section>
  <h2>Repeat it</h2>
  <pre id="command">${Show.plain(summary.command())}</pre>
</section>
</main>
$unsafe{"<script id=\"data\" type=\"application/json\">" + Html.data(charts) + "</script>"}
$unsafe{"<script>" + Html.scripts(script) + "</script>"}
</body>
</html>

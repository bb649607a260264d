@import io.redquake.reports.facts.Check
@import io.redquake.reports.render.Html
@import io.redquake.reports.render.WitnessBar
@import io.redquake.reports.text.Show
@import io.redquake.reports.verdict.Wording
@import java.util.List
@param List<Check> checks
@for(Check check : checks)
<div class="finding">
  <span class="badge ${Show.word(check.outcome())}">${Show.word(check.outcome())}</span>
  <b>${Show.plain(check.fullName())}</b>
  <span>${Show.plain(Show.sentence(check.explanation()))}
    <span class="muted">Judged ${Show.count(check.judged(), "operation")}.@if(check.loss() != null && check.loss().writes() > 0) ${Wording.loss(check.loss())}@endif</span>
  </span>
  @if(!check.witness().isEmpty())
  <figure class="witness">
    @for(WitnessBar bar : WitnessBar.of(check.witness()))
    <div class="who"><b>${Show.plain(bar.operation().who())}</b> <code>${Show.plain(bar.operation().what())}</code><small>${bar.times()}</small></div>
    <div class="lane"><i class="${bar.answered() ? "" : "open"}" style="left:${Html.percent(bar.from())};width:${Html.percent(bar.to() - bar.from())}"></i></div>
    @endfor
    <figcaption>Time runs to the right. Bars show order and overlap, not length.</figcaption>
  </figure>
  @endif
</div>
@endfor

@import io.redquake.reports.facts.Check
@import io.redquake.reports.render.Html
@import io.redquake.reports.render.WitnessBar
@import io.redquake.reports.store.Fault
@import io.redquake.reports.text.Show
@import java.util.List
@param List<Check> checks
@param List<Fault> faults = List.of()
@for(Check check : checks)
<div class="finding">
  <span class="badge ${Show.word(check.outcome())}">${Show.word(check.outcome())}</span>
  <b>${Show.plain(check.fullName())}</b>
  <span>${Show.plain(Show.sentence(check.explanation()))}
    <span class="muted">Judged ${Show.count(check.judged(), "operation")}.</span>
  </span>
  @if(!check.witness().isEmpty())
  <figure class="witness">
    @for(WitnessBar bar : WitnessBar.of(check.witness(), faults))
    <div class="who"><b>${Show.plain(bar.operation().who())}</b> <code>${Show.plain(bar.operation().what())}</code><small>${bar.times()}</small></div>
    <div class="lane"><i class="${bar.fault() ? "injected" : bar.answered() ? "" : "open"}" style="left:${Html.percent(bar.from())};width:${Html.percent(bar.to() - bar.from())}"></i></div>
    @endfor
    <figcaption>Time runs to the right. Bars show order and overlap, not length.</figcaption>
  </figure>
  @endif
</div>
@endfor

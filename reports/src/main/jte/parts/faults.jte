@import io.redquake.reports.analysis.FaultWindow
@import io.redquake.reports.facts.Fact
@import io.redquake.reports.text.Show
@import io.redquake.reports.verdict.Wording
@import java.util.List
@param List<FaultWindow> windows
<div class="cards">
@for(FaultWindow window : windows)
  !{Fact.FaultEnd end = window.fault().end();}
  <article class="card fault">
    <h3>${Show.plain(window.fault().kind())}
      <span class="muted">${Show.at(window.fault().startMillis())}@if(end != null) to ${Show.at(end.endMillis())}@endif</span>
      @if(end == null)<span class="badge unknown">not ended</span>
      @elseif(!end.tookEffect())<span class="badge unknown">no effect</span>
      @elseif(!end.healed())<span class="badge unknown">not healed</span>
      @else<span class="badge valid">took effect</span>@endif
    </h3>
    <p>${Show.plain(Show.sentence(window.fault().start().description()))}</p>
    <dl class="pairs">
      <dt>operations hit</dt><dd>${Show.count(window.operations())}</dd>
      <dt>errors</dt><dd>${Show.count(window.errors())}</dd>
      <dt>worst latency</dt><dd>${Show.nanos(window.worstNanos())}</dd>
      <dt>unavailable</dt><dd>${Show.millis(window.unavailableMillis())}</dd>
      <dt>recovered within</dt><dd>${Wording.recovery(window.recovery())}</dd>
    </dl>
    @if(end != null)<p class="muted">${Show.plain(Show.sentence(end.evidence()))}</p>@endif
  </article>
@endfor
</div>

@import io.redquake.reports.analysis.Spike
@import io.redquake.reports.analysis.Spikes
@import io.redquake.reports.text.Show
@param Spikes spikes
<aside id="spikes">
  <h3>Spikes and their likely causes</h3>
  @if(spikes.count() == 0)
  <p class="muted">None: no operation took over ${Show.nanos(spikes.floorNanos())}.</p>
  @else
  <p class="muted">${Show.count(spikes.count(), "spike")} over ${Show.nanos(spikes.floorNanos())}@if(spikes.count() > spikes.worst().size()); these are the ${spikes.worst().size()} highest@endif.</p>
  @endif
  @for(int i = 0; i < spikes.worst().size(); i++)
  !{Spike spike = spikes.worst().get(i);}
  <button type="button" class="spike" data-from="${spike.startMillis() / 1000.0}" data-to="${spike.endMillis() / 1000.0}">
    <span class="number">${i + 1}</span>
    <span>
      <b>${Show.plain(spike.title())}</b>
      <span class="when">${Show.nanos(spike.peakNanos())} at ${Show.at(spike.peakMillis())}</span>
      @for(Spike.Cause cause : spike.causes())
      <small>${Show.plain(cause.evidence())}</small>
      @endfor
      @if(spike.causes().isEmpty())
      <small>No fault, slow command, server event or pause of the generator accounts for it.</small>
      @endif
    </span>
  </button>
  @endfor
  @if(spikes.worst().stream().anyMatch(spike -> spike.causes().isEmpty()))
  <p class="muted">A server shows its slow fsyncs and other stalls only while its <code>latency-monitor-threshold</code> is set.</p>
  @endif
</aside>

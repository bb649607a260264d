@import io.redquake.reports.text.Show
@import java.util.Map
@param Map<String, String> pairs
<dl class="pairs">
@for(Map.Entry<String, String> pair : pairs.entrySet())
  <dt>${Show.plain(pair.getKey())}</dt><dd>${Show.plain(pair.getValue())}</dd>
@endfor
</dl>

@import gg.jte.Content
@import io.redquake.reports.text.Show
@import java.util.List
@param List<String> operations
@param Content content
<div class="toolbar">
  <label>Operation
    <select id="operation">
      <option value="0">all</option>
      @for(int i = 0; i < operations.size(); i++)
      <option value="${i + 1}">${Show.plain(operations.get(i))}</option>
      @endfor
    </select>
  </label>
  ${content}
</div>
<noscript><p class="remark">The charts need scripts, which this viewer blocks. Save the file and open it in a browser.</p></noscript>

@import io.redquake.reports.render.Table
@import io.redquake.reports.text.Show
@import java.util.List
@import java.util.stream.IntStream
@param Table table
!{List<String> align = IntStream.range(0, table.header().size()).mapToObj(i -> table.numeric(i) ? "figure" : "").toList();}
<div class="scroll">
<table>
  <thead><tr>@for(int i = 0; i < align.size(); i++)<th class="${align.get(i)}">${Show.plain(table.header().get(i))}</th>@endfor</tr></thead>
  <tbody>
  @for(List<String> row : table.rows())
    <tr>@for(int i = 0; i < align.size(); i++)<td class="${align.get(i)}">${Show.plain(row.get(i))}</td>@endfor</tr>
  @endfor
  </tbody>
</table>
</div>

@import io.redquake.reports.compare.Ratio
@import io.redquake.reports.render.Html
@import io.redquake.reports.render.RatioBar
@import io.redquake.reports.text.Show
@import java.util.List
@param List<Ratio> ratios
@param String baseline
@param String candidate
!{RatioBar axis = RatioBar.fitting(ratios);}
<div class="scroll">
<table class="ratios">
  <thead><tr>
    <th>metric</th><th>outcome</th><th class="figure">ratio</th><th class="figure">interval</th>
    <th class="figure">${Show.plain(baseline)}</th><th class="figure">${Show.plain(candidate)}</th>
    <th class="axis"><div><span>÷${Show.number(axis.reach())}</span><span>1</span><span>×${Show.number(axis.reach())}</span></div></th>
  </tr></thead>
  <tbody>
  @for(Ratio ratio : ratios)
    <tr>
      <td>${Show.plain(ratio.metric().label())}</td>
      <td><span class="badge ${Show.word(ratio.outcome())}">${Show.word(ratio.outcome())}</span></td>
      <td class="figure"><b>${Ratio.times(ratio.ratio())}</b></td>
      <td class="figure muted">${ratio.interval()}</td>
      <td class="figure">${ratio.metric().show(ratio.baselineValue())}</td>
      <td class="figure">${ratio.metric().show(ratio.candidateValue())}</td>
      <td class="forest ${Show.word(ratio.outcome())}"><div>
        <s style="left:${Html.percent(axis.place(1 - Ratio.SAME_WITHIN))};right:${Html.percent(1 - axis.place(1 + Ratio.SAME_WITHIN))}"></s>
        <i style="left:${Html.percent(axis.place(ratio.low()))};right:${Html.percent(1 - axis.place(ratio.high()))}"></i>
        <b style="left:${Html.percent(axis.place(ratio.ratio()))}"></b>
      </div></td>
    </tr>
  @endfor
  </tbody>
</table>
</div>

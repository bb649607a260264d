@import io.redquake.reports.text.Show
@import io.redquake.reports.verdict.Finding
@import java.util.List
@param List<Finding> findings
@for(Finding finding : findings)
<div class="finding">
  <span class="badge ${finding.verdict().word()}">${finding.verdict().word()}</span>
  <b>${Show.plain(finding.name())}</b>
  <span>${Show.plain(finding.detail())}</span>
</div>
@endfor

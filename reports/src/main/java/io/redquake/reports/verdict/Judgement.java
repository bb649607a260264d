package io.redquake.reports.verdict;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A verdict and its grounds.
 *
 * @param whenPassed the reasons to give if nothing is amiss
 * @param remarks what a reader should know although it does not change the verdict
 */
public record Judgement(List<Finding> findings, List<String> whenPassed, List<String> remarks) {

  public Verdict verdict() {
    return findings.stream().map(Finding::verdict).max(Verdict::compareTo).orElse(Verdict.PASS);
  }

  /** Sentences for all that is amiss, the gravest first. */
  public List<String> reasons() {
    List<String> reasons =
        findings.stream()
            .filter(finding -> finding.verdict() != Verdict.PASS)
            .sorted(Comparator.comparing(Finding::verdict).reversed())
            .map(Finding::sentence)
            .distinct()
            .toList();
    return reasons.isEmpty() ? whenPassed : reasons;
  }

  public Judgement with(List<Finding> moreFindings, List<String> moreRemarks) {
    return new Judgement(
        Stream.concat(findings.stream(), moreFindings.stream()).toList(),
        whenPassed,
        Stream.concat(remarks.stream(), moreRemarks.stream()).toList());
  }

  public List<Finding> about(Finding.Subject subject) {
    return findings.stream().filter(finding -> finding.subject() == subject).toList();
  }
}

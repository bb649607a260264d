package io.redquake.reports.verdict;

/**
 * One thing that the verdict rests on.
 *
 * @param name the same from run to run, since CI servers keep a history by it
 * @param detail what was measured, in sentences that do not repeat the name
 * @param generatorsDoing whether it is inconclusive because the generator was late
 */
public record Finding(
    Subject subject, String name, Verdict verdict, String detail, boolean generatorsDoing) {

  public Finding(Subject subject, String name, Verdict verdict, String detail) {
    this(subject, name, verdict, detail, false);
  }

  public enum Subject {
    RUN,
    CHECK,
    THRESHOLD,
    BASELINE,
    FAULT,
    COMPARISON,
    CAPACITY
  }

  /** The finding on its own, as a reason for the verdict. */
  public String sentence() {
    boolean open = verdict == Verdict.INCONCLUSIVE;
    String outcome = verdict == Verdict.PASS ? " held. " : " was missed. ";
    return switch (subject) {
      case RUN, BASELINE, FAULT, COMPARISON, CAPACITY -> detail;
      case THRESHOLD -> "'" + name + "'" + (open ? " could not be judged. " : outcome) + detail;
      case CHECK -> "Check '" + name + "'" + (open ? " is undecided: " : ": ") + detail;
    };
  }
}

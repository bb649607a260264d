package io.redquake.reports.compare;

import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Candidates held against a baseline.
 *
 * @param sides those that ran at all, the baseline first
 * @param rounds how many rounds every side completed
 */
public record Comparison(
    ComparisonPlan plan,
    List<Side> sides,
    List<Circumstances> circumstances,
    List<Candidate> candidates,
    int rounds) {

  /** A side other than the baseline, and its ratios to that. */
  public record Candidate(String name, List<Ratio> ratios) {
    /** Of one operation, or of all together if that is null. */
    public List<Ratio> of(@Nullable String operation) {
      return ratios.stream()
          .filter(r -> Objects.equals(r.metric().operation(), operation))
          .toList();
    }
  }

  public static Comparison read(Path directory) throws IOException {
    ComparisonPlan plan =
        RunFiles.read(directory.resolve(RunFiles.COMPARISON), ComparisonPlan.class);
    List<Side> sides = new ArrayList<>();
    List<Circumstances> circumstances = new ArrayList<>();
    for (ComparisonPlan.Side planned : plan.sides()) {
      Side side = new Side(directory, planned);
      if (!side.rounds().isEmpty()) {
        sides.add(side);
        circumstances.add(Circumstances.of(side.first().run()));
      }
    }
    if (sides.isEmpty()) {
      throw new IllegalArgumentException(directory + " is a comparison of which no run is there");
    }
    int rounds =
        sides.size() < plan.sides().size()
            ? 0
            : sides.stream().mapToInt(side -> side.completedFigures().size()).min().orElse(0);
    return new Comparison(plan, sides, circumstances, candidates(sides, rounds), rounds);
  }

  private static List<Candidate> candidates(List<Side> sides, int rounds) throws IOException {
    List<Candidate> candidates = new ArrayList<>();
    Side baseline = sides.getFirst();
    int count = sides.size() - 1;
    for (Side side : sides.subList(1, rounds == 0 ? 1 : sides.size())) {
      List<Ratio> ratios =
          rounds == 1
              ? Ratios.withinRuns(
                  Profile.of(baseline.first()), Profile.of(side.first()), count, metric -> true)
              : Ratios.acrossRounds(
                  baseline.completedFigures().subList(0, rounds),
                  side.completedFigures().subList(0, rounds),
                  count);
      candidates.add(new Candidate(side.name(), ratios));
    }
    return candidates;
  }

  public Side baseline() {
    return sides.getFirst();
  }

  public int plannedRounds() {
    return plan.sides().getFirst().runs().size();
  }

  /** The operations that have ratios of their own. */
  public List<String> operations() {
    return candidates.stream()
        .flatMap(candidate -> candidate.ratios().stream())
        .map(ratio -> ratio.metric().operation())
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }
}

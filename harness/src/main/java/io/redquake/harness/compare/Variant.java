package io.redquake.harness.compare;

import io.redquake.harness.scenario.Draft;
import io.redquake.harness.scenario.Variants;
import io.redquake.harness.target.Secrets;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One side of a comparison: the scenario with one of the targets and one of each varied value. */
public record Variant(String name, Draft draft) {
  private static final int MOST = 24;
  // A URI may hold an equals sign too, but only after its colon.
  private static final Pattern NAMED = Pattern.compile("([^=:/]+)=(.+)");
  private static final Pattern COMMA_OUTSIDE_BRACKETS = Pattern.compile(",(?![^\\[{]*[\\]}])");

  /**
   * Every combination, the baseline first.
   *
   * @param targets each {@code NAME=TARGET} or only a target; none leaves the scenario's
   * @param varied each {@code PATH=A,B}
   */
  public static List<Variant> of(Draft draft, List<String> targets, List<String> varied) {
    List<Variant> variants = new ArrayList<>();
    for (String target : targets) {
      Matcher named = NAMED.matcher(target);
      String spelling = named.matches() ? named.group(2).strip() : target;
      String name = named.matches() ? named.group(1).strip() : Secrets.strip(target);
      variants.add(
          new Variant(
              targets.size() == 1 ? "" : name,
              draft.with("target.use", Node.of("--target", spelling))));
    }
    if (variants.isEmpty()) {
      variants.add(new Variant("", draft));
    }
    List<Variants.Changes> own = Variants.of(draft).sides();
    if (!own.isEmpty()) {
      variants =
          variants.stream().flatMap(one -> own.stream().map(one::with)).limit(MOST + 1).toList();
    }
    for (String assignment : varied) {
      variants =
          variants.stream().flatMap(one -> one.vary(assignment).stream()).limit(MOST + 1).toList();
    }
    check(variants);
    return variants;
  }

  private Variant with(Variants.Changes changes) {
    return new Variant((name + " " + changes.name()).strip(), changes.applyTo(draft));
  }

  private List<Variant> vary(String assignment) {
    String[] sides = assignment.split("=", 2);
    List<String> values =
        sides.length < 2
            ? List.of()
            : COMMA_OUTSIDE_BRACKETS.splitAsStream(sides[1]).map(String::strip).toList();
    if (values.size() < 2) {
      throw new UsageException("--vary: expected PATH=A,B, such as load.pipeline=1,16");
    }
    String key = sides[0].substring(sides[0].lastIndexOf('.') + 1);
    if (Secrets.isSecretSetting(key) || key.equalsIgnoreCase("password")) {
      throw new UsageException("--vary: the values of '" + key + "' would show in the report");
    }
    return values.stream()
        .map(value ->
            new Variant(
                (name + " " + key + "=" + Secrets.strip(value)).strip(),
                draft.set("--vary", sides[0] + "=" + value)))
        .toList();
  }

  private static void check(List<Variant> variants) {
    if (variants.size() < 2) {
      throw new UsageException(
          "compare needs two sides: give --target NAME=TARGET twice, --vary PATH=A,B, or the"
              + " directories of two finished runs");
    }
    if (variants.size() > MOST) {
      throw new UsageException("compare takes " + MOST + " sides at most");
    }
    Set<String> names = new HashSet<>();
    for (Variant variant : variants) {
      if (!names.add(variant.name)) {
        throw new UsageException(
            "two sides are named '" + variant.name + "'; name each target, as in --target old=...");
      }
    }
  }
}

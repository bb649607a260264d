package io.redquake.workloads.check;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.history.Budget;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One property of a workload. Actors on any thread tell it what they see at once, and {@link
 * #conclude} adds what only the whole history shows. It keeps the first proof of each sort.
 */
public final class Check {
  private static final int FEWEST_JUDGED = 3;

  private final String name;
  private final String promise;
  private final LongAdder judged = new LongAdder();
  private volatile @Nullable Proof violation;
  private volatile @Nullable Proof missing;
  private volatile @Nullable String doubt;
  private volatile boolean spoilt;
  private volatile boolean misanswered;

  /** {@code promise} says what held if the check is valid, without a capital or a full stop. */
  public Check(String workload, String property, String promise) {
    this.name = workload + ": " + property;
    this.promise = promise;
  }

  public void judged(long operations) {
    judged.add(operations);
  }

  /** Something that nothing excuses. */
  public void violation(Supplier<Proof> proof) {
    if (violation == null) {
      violation = proof.get();
    }
  }

  /** A violation after which other replies may be out of place too, so no loss can be counted. */
  public void wrongReply(Supplier<Proof> proof) {
    misanswered = true;
    violation(proof);
  }

  /** A violation, unless the server evicted a key. */
  public void violationUnlessEvicted(Supplier<Proof> proof) {
    if (missing == null) {
      missing = proof.get();
    }
  }

  /** The check cannot be valid. {@code reason} has no capital or full stop. */
  public void undecided(String reason) {
    if (doubt == null) {
      doubt = reason;
    }
  }

  /** The data has changed in a way that is legal but breaks the check's premise. */
  public void spoil(String reason) {
    doubt = reason;
    spoilt = true;
  }

  /** The result of a check that needs no history. */
  public CheckResult conclude(CheckContext context) {
    return conclude(context, _ -> {});
  }

  public CheckResult conclude(CheckContext context, Consumer<Review> checker) {
    Review review = new Review(this, context);
    try {
      checker.accept(review);
    } catch (Budget.Exceeded e) {
      undecided(String.valueOf(e.getMessage()));
    }
    if (spoilt) {
      return result(CheckResult.Outcome.UNKNOWN, Objects.requireNonNull(doubt), List.of(), review);
    }
    Proof unexplained = review.forbiddenLoss().orElse(missing);
    Proof proof = violation != null || context.mayHaveEvicted() ? violation : unexplained;
    if (proof != null) {
      String loss =
          misanswered || review.forbiddenLoss().isEmpty() ? "" : review.describeLoss() + ": ";
      return result(CheckResult.Outcome.INVALID, loss + proof.sentence(), proof.witness(), review);
    }
    if (unexplained != null) {
      String reason =
          "%s, but the server may have evicted the key (%s)"
              .formatted(unexplained.sentence(), context.serverSettings());
      return result(CheckResult.Outcome.UNKNOWN, reason, unexplained.witness(), review);
    }
    if (judged.sum() < FEWEST_JUDGED) {
      undecided("too few operations could be judged");
    }
    if (doubt != null) {
      return result(CheckResult.Outcome.UNKNOWN, doubt, List.of(), review);
    }
    String sentence =
        review.lostWrites() == 0 ? promise : review.describeLoss() + ", which the scenario allows";
    return result(CheckResult.Outcome.VALID, sentence, List.of(), review);
  }

  private CheckResult result(
      CheckResult.Outcome outcome, String sentence, List<Witness> witness, Review review) {
    // A sentence may begin with a key, whose letters must stay as they are.
    boolean beginsWithWord = sentence.matches("(?s)[a-z]+ .*");
    char first = beginsWithWord ? Character.toUpperCase(sentence.charAt(0)) : sentence.charAt(0);
    String explanation = first + sentence.substring(1) + ".";
    return new CheckResult(
        name, outcome, explanation, judged.sum(), witness, misanswered ? null : review.loss());
  }
}

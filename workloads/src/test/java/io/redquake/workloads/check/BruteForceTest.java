package io.redquake.workloads.check;

import static io.redquake.workloads.check.Histories.anyOutcome;
import static io.redquake.workloads.check.Histories.context;
import static io.redquake.workloads.check.Histories.isLinearizable;
import static io.redquake.workloads.check.Histories.judge;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;

/** The checkers against a search through every order, on small histories with unknown outcomes. */
class BruteForceTest {
  private static final int LISTS = 2;

  @Property(tries = 20_000, seed = "1")
  void theRegisterCheckerAgrees(@ForAll("seeds") long seed) {
    Random random = new Random(seed);
    int size = 2 + random.nextInt(7);
    int writes = 1 + random.nextInt(size - 1);
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      long start = random.nextInt(12) + (i < writes ? 0L : 3L);
      long end = start + random.nextInt(7);
      entries.add(
          i < writes
              ? Histories.entry(RegisterChecker.WRITE, anyOutcome(random), start, end, i + 1)
              : Histories.ok(RegisterChecker.READ, start, end, random.nextInt(writes + 1)));
    }
    Collections.shuffle(entries, random);

    boolean expected =
        isLinearizable(
            entries,
            RegisterChecker.NOTHING,
            (held, i) -> {
              Entry entry = entries.get(i);
              return entry.kind == RegisterChecker.WRITE || entry.value == held
                  ? (Long) entry.value
                  : null;
            });

    assertAgrees(
        expected,
        judge(
            context(0),
            entries,
            (review, key) -> new RegisterChecker(review, key, "k").check(new Staleness())));
  }

  @Property(tries = 20_000, seed = "2")
  void theListCheckerAgrees(@ForAll("seeds") long seed) {
    ListHistory history = new ListHistory(new Random(seed), true);
    assertAgrees(history.isSerializable(), history.check());
  }

  @Property(tries = 5_000, seed = "3")
  void withoutAFinalReadTheListCheckerRaisesNoFalseAlarm(@ForAll("seeds") long seed) {
    ListHistory history = new ListHistory(new Random(seed), false);
    boolean alarm = history.check().outcome() == CheckResult.Outcome.INVALID;
    assertThat(alarm && history.isSerializable()).isFalse();
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  private static void assertAgrees(boolean isRight, CheckResult result) {
    assertThat(result.outcome())
        .as(result.toString())
        .isEqualTo(isRight ? CheckResult.Outcome.VALID : CheckResult.Outcome.INVALID);
    assertThat(result.witness().isEmpty()).isEqualTo(isRight);
    Statistics.collect(isRight);
    Statistics.coverage(coverage -> {
      coverage.check(true).percentage(share -> share > 20);
      coverage.check(false).percentage(share -> share > 20);
    });
  }

  /**
   * Transactions whose steps each take effect at a random time. Mostly a transaction's steps share
   * one time that lies within it, so that wrong histories are only just wrong.
   */
  private static final class ListHistory {
    private static final class Step {
      int transaction;
      int list;
      boolean appends;
      double time;
      List<Integer> seen = List.of();
    }

    private final List<Entry> entries = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();

    ListHistory(Random random, boolean withFinalRead) {
      for (int left = 2 + random.nextInt(5); left > 0; left--) {
        addTransaction(random);
      }
      if (withFinalRead) {
        IntStream.range(0, LISTS).forEach(list -> addStep(list, false, 100));
        entries.add(
            new Entry().set(0, 0, Outcome.OK, Entry.FINAL_READ, 99, 101).values(entries.size(), 0));
      }
      List<List<Integer>> lists =
          Stream.<List<Integer>>generate(ArrayList::new).limit(LISTS).toList();
      for (Step step :
          steps.stream().sorted(Comparator.comparingDouble(each -> each.time)).toList()) {
        List<Integer> list = lists.get(step.list);
        if (step.appends) {
          list.add(step.transaction);
        }
        step.seen = List.copyOf(list);
        if (list.size() > 1 && random.nextInt(60) == 0) {
          list.set(random.nextInt(list.size()), list.get(random.nextInt(list.size())));
          Collections.swap(list, 0, random.nextInt(list.size()));
        }
        if (!list.isEmpty() && random.nextInt(60) == 0) {
          list.removeLast();
        }
      }
      IntStream.range(0, entries.size()).forEach(this::encode);
    }

    CheckResult check() {
      return judge(
          context(0),
          entries,
          (review, group) -> new ListAppendChecker(review, LISTS, _ -> "g").check(group));
    }

    boolean isSerializable() {
      return isLinearizable(entries, Collections.nCopies(LISTS, List.<Integer>of()), this::apply);
    }

    private List<List<Integer>> apply(List<List<Integer>> before, int transaction) {
      List<List<Integer>> after = new ArrayList<>(before);
      boolean answered = entries.get(transaction).outcome == Outcome.OK;
      for (Step step : stepsOf(transaction)) {
        List<Integer> list = new ArrayList<>(after.get(step.list));
        if (step.appends) {
          list.add(transaction);
        }
        if (answered
            && !(step.appends ? list.size() == step.seen.size() : list.equals(step.seen))) {
          return null;
        }
        after.set(step.list, list);
      }
      return after;
    }

    private void addTransaction(Random random) {
      Outcome outcome = anyOutcome(random);
      long start = random.nextInt(12);
      long end = start + random.nextInt(6);
      double time =
          switch (outcome) {
            case OK -> start + random.nextDouble() * (end - start);
            case UNKNOWN -> start + random.nextDouble() * (random.nextBoolean() ? 15 : 200);
            case FAILED -> random.nextInt(8) == 0 ? start : 1_000;
          };
      int touched = 1 + random.nextInt((1 << LISTS) - 1);
      for (int list = 0; list < LISTS; list++) {
        if ((touched & 1 << list) != 0) {
          addStep(
              list,
              random.nextInt(3) > 0,
              random.nextInt(4) == 0 ? random.nextDouble() * 18 : time);
        }
      }
      entries.add(Histories.entry(0, outcome, start, end, entries.size()));
    }

    private void addStep(int list, boolean appends, double time) {
      Step step = new Step();
      step.transaction = entries.size();
      step.list = list;
      step.appends = appends;
      step.time = time;
      steps.add(step);
    }

    private void encode(int transaction) {
      ListSteps payload = new ListSteps();
      boolean answered = entries.get(transaction).outcome == Outcome.OK;
      for (Step step : stepsOf(transaction)) {
        if (step.appends) {
          payload.append(step.list, answered ? step.seen.size() : 0);
        } else if (answered) {
          payload.read(step.list, step.seen.size());
          step.seen.forEach(payload::put);
        }
      }
      payload.into(entries.get(transaction));
    }

    private List<Step> stepsOf(int transaction) {
      return steps.stream().filter(step -> step.transaction == transaction).toList();
    }
  }
}

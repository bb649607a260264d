package io.redquake.workloads.check;

import static io.redquake.workloads.check.Histories.context;
import static io.redquake.workloads.check.Histories.entry;
import static io.redquake.workloads.check.Histories.judge;
import static io.redquake.workloads.check.Histories.ok;
import static io.redquake.workloads.check.QueueChecker.ACKNOWLEDGE;
import static io.redquake.workloads.check.QueueChecker.END;
import static io.redquake.workloads.check.QueueChecker.PUSH;
import static io.redquake.workloads.check.QueueChecker.STILL_PROCESSING;
import static io.redquake.workloads.check.QueueChecker.STILL_QUEUED;
import static io.redquake.workloads.check.QueueChecker.TAKE;
import static io.redquake.workloads.check.RegisterChecker.READ;
import static io.redquake.workloads.check.RegisterChecker.REPLICA_READ;
import static io.redquake.workloads.check.RegisterChecker.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Short histories on either side of each rule. */
class CheckersTest {
  private static final CheckContext.Outage KILL = new CheckContext.Outage("kill", 100, 110);
  private static final long SECOND = 1_000_000_000;

  @Test
  void aLedgerCountsALossExactlyAndHoldsItAgainstTheWindow() {
    Entry[] history = {
      raise(10, 0, 5), raise(70, 5, 10), raise(90, 15, 1), raise(120, 8, 1), raise(130, 9, 0)
    };

    CheckResult allowed = ledger(context(29, KILL), history);
    assertValid(allowed);
    assertThat(allowed.loss()).isEqualTo(new CheckResult.Loss(8, true, 29L));
    assertInvalid(ledger(context(28, KILL), history), "8 acknowledged writes were lost");
    assertInvalid(ledger(context(Long.MAX_VALUE), history), "8 acknowledged writes were lost");
  }

  @Test
  void noWindowExcusesALossAfterTheOutage() {
    assertInvalid(
        ledger(context(Long.MAX_VALUE, KILL), raise(120, 0, 1), raise(130, 0, 1)),
        "1 acknowledged write was");
  }

  @Test
  void aLedgerAcceptsAnUnknownWriteOnce() {
    Entry unknown = entry(0, Outcome.UNKNOWN, 1, 2, 0).values(0, 1);
    assertValid(ledger(context(0), unknown, raise(10, 0, 1), raise(20, 2, 0)));
    assertInvalid(ledger(context(0), unknown, raise(10, 1, 1), raise(20, 3, 0)), "applied twice");
  }

  @Test
  void onlyARedirectLetsALedgersWritesChangePlaces() {
    Entry overtaken = raise(10, 1, 1);
    Entry[] history = {overtaken, raise(10, 0, 1), raise(30, 2, 0)};
    assertInvalid(ledger(context(0), history), "applied twice");
    overtaken.kind = LedgerChecker.REDIRECTED;
    assertValid(ledger(context(0), history));
  }

  @Test
  void aRegisterMayGoBackOnlyWithinTheWindow() {
    Entry[] history = {
      ok(WRITE, 10, 11, 1), ok(WRITE, 80, 81, 2), ok(READ, 90, 91, 2), ok(READ, 120, 121, 1)
    };
    CheckResult allowed = register(context(19, KILL), new Staleness(), history);
    assertValid(allowed);
    assertThat(allowed.explanation()).contains("At least 1 acknowledged write was lost");
    assertInvalid(register(context(18, KILL), new Staleness(), history), "#2 had replaced");
  }

  @Test
  void anAllowedLossDoesNotHideAStaleReadBeforeTheOutage() {
    assertInvalid(
        register(
            context(Long.MAX_VALUE, KILL),
            new Staleness(),
            ok(WRITE, 1, 2, 1),
            ok(WRITE, 3, 4, 2),
            ok(READ, 5, 6, 1)),
        "#2 had replaced");
  }

  @Test
  void whatOutlastedOneOutageMustOutlastTheNextToo() {
    CheckContext twoKills = context(5, KILL, new CheckContext.Outage("kill", 200, 210));
    Entry[] writes = {ok(WRITE, 1, 2, 1), ok(WRITE, 3, 4, 2), ok(READ, 220, 221, 1)};
    assertInvalid(register(twoKills, new Staleness(), writes), "#2 had replaced");
    List<Entry> counts =
        List.of(ok(CounterChecker.INCREMENT, 1, 2, 1), ok(CounterChecker.READ, 220, 221, 0));
    assertInvalid(
        judge(twoKills, counts, (review, key) -> new CounterChecker(review, key, "k").check()),
        "went back from 1 to 0");
  }

  /** A pass over the history for each outage would take hours. */
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void manyOutagesDoNotMultiplyTheWork() {
    int outages = 50_000;
    List<Entry> history = new ArrayList<>();
    CheckContext.Outage[] kills = new CheckContext.Outage[outages];
    for (int era = 0; era < outages; era++) {
      long nanos = 100L * era;
      history.add(ok(WRITE, nanos + 1, nanos + 2, era + 1));
      history.add(ok(READ, nanos + 80, nanos + 81, era + 1));
      kills[era] = new CheckContext.Outage("kill", nanos + 90, nanos + 95);
    }
    CheckContext context = context(20, kills);
    assertValid(register(context, new Staleness(), history.toArray(Entry[]::new)));
    assertValid(
        judge(context, history, (review, key) -> new CounterChecker(review, key, "k").check()));
  }

  @Test
  void aReplicaMayBeAsOldAsAllowedButMustHaveAWrittenValue() {
    Entry stale = ok(REPLICA_READ, 5_000_004, 5_000_005, 1).values(1, 1);
    Entry[] history = {
      ok(WRITE, 1, 2, 1), ok(WRITE, 3, 4, 2), stale, ok(REPLICA_READ, 9, 10, 2).values(2, 1)
    };
    Staleness staleness = new Staleness();
    assertValid(register(strict(5_000_000, false), staleness, history));
    assertThat(staleness.figures()).extracting(Figure::value).containsExactly(50.0, 5.0);
    assertInvalid(register(strict(4_999_999, false), staleness, history), "5.00 ms out of date");
    stale.value = 7;
    assertInvalid(register(context(0), staleness, history), "never written");
  }

  @Test
  void aMissingReplyIsAViolationOnlyWithoutFaultsAndWhileOthersAreServed() {
    Entry write =
        entry(WRITE, Outcome.UNKNOWN, 0, 5 * SECOND, 0).values(1, RegisterChecker.UNANSWERED);
    Entry[] history = {ok(READ, 1, 2, 1), ok(READ, SECOND, SECOND + 1, 1), write};
    assertInvalid(register(strict(0, true), new Staleness(), history), "did not come in 5.00 s");
    assertValid(register(strict(0, false), new Staleness(), history));
    assertValid(register(strict(0, true), new Staleness(), history[0], write));
  }

  @Test
  void aCounterLiesBetweenAcknowledgedAndAttempted() {
    Entry first = ok(CounterChecker.INCREMENT, 1, 2, 1);
    Entry unknown = entry(CounterChecker.INCREMENT, Outcome.UNKNOWN, 5, 6, 0);
    assertValid(
        counter(
            first, unknown, ok(CounterChecker.READ, 7, 8, 1), ok(CounterChecker.READ, 90, 91, 2)));
    assertInvalid(
        counter(first, unknown, ok(CounterChecker.READ, 3, 4, 2)), "1 increments had been sent");
    assertInvalid(counter(first, ok(CounterChecker.READ, 3, 4, 0)), "went back from 1 to 0");
    assertInvalid(counter(first, ok(CounterChecker.AT_MOST, 3, 4, 0)), "to at most 0");
    assertInvalid(counter(first, ok(CounterChecker.INCREMENT, 1, 2, 1)), "both raised");
  }

  @Test
  void aJobLeftInProcessingIsNotLostButMustBeExplained() {
    Entry push = ok(PUSH, 1, 2, 7);
    Entry left = ok(STILL_PROCESSING, 50, 50, 7);
    assertValid(queue(push, ok(TAKE, 3, 4, 7), left));
    assertValid(queue(push, entry(TAKE, Outcome.UNKNOWN, 3, 4, 0), left));
    assertInvalid(queue(push, left), "no reply told of it");
    assertInvalid(queue(push, ok(TAKE, 3, 4, 7)), "vanished");
    assertInvalid(
        queue(push, ok(TAKE, 3, 4, 7), ok(ACKNOWLEDGE, 5, 6, 7).values(7, 1), left), "came back");
  }

  @Test
  void jobsComeOnceAndInOrder() {
    Entry first = ok(PUSH, 1, 2, 7);
    Entry second = ok(PUSH, 3, 4, 8);
    assertValid(queue(first, second, ok(STILL_QUEUED, 50, 50, 7), ok(STILL_QUEUED, 51, 51, 8)));
    assertInvalid(
        queue(first, second, ok(STILL_QUEUED, 50, 50, 8), ok(STILL_QUEUED, 51, 51, 7)),
        "overtook job 7");
    assertInvalid(
        queue(first, ok(TAKE, 3, 4, 7), ok(STILL_QUEUED, 50, 50, 7)), "in the queue again");
    assertInvalid(
        queue(entry(PUSH, Outcome.FAILED, 1, 2, 7), ok(TAKE, 3, 4, 7)), "without being pushed");
  }

  @Test
  void aQueueIsNotEmptyWhileAJobWaits() {
    Entry push = ok(PUSH, 1, 2, 7);
    Entry done = ok(ACKNOWLEDGE, 30, 31, 7).values(7, 1);
    assertInvalid(
        queue(push, ok(QueueChecker.EMPTY, 3, 9, 0), ok(TAKE, 10, 20, 7), done),
        "withheld from a worker");
    assertValid(queue(push, ok(QueueChecker.EMPTY, 2, 9, 0), ok(TAKE, 10, 20, 7), done));
    assertValid(queue(push, ok(QueueChecker.EMPTY, 3, 10, 0), ok(TAKE, 10, 20, 7), done));
  }

  @Test
  void aCycleIsExplainedEdgeByEdge() {
    Entry one = new ListSteps().read(0, 0).append(1, 1).into(ok(0, 1, 9, 0));
    Entry other = new ListSteps().read(1, 0).append(0, 1).into(ok(0, 2, 8, 1));
    assertInvalid(
        judge(
            context(0),
            List.of(one, other),
            (review, group) -> new ListAppendChecker(review, 2, _ -> "g").check(group)),
        "T0 did not see T1's append to list 0, but T1 did not see T0's append to list 1");
  }

  @Test
  void aSentenceThatBeginsWithAKeyKeepsItsSpelling() {
    List<Entry> tooHigh = List.of(ok(CounterChecker.READ, 1, 2, 5));
    assertInvalid(
        judge(
            context(0), tooHigh, (review, key) -> new CounterChecker(review, key, "rq:k").check()),
        "rq:k was 5");
  }

  @Test
  void aCheckThatRunsOutOfTimeIsUnknown() {
    CheckContext noTime = new CheckContext(List.of(), 0, false, "", Duration.ZERO);
    CheckResult result = judge(noTime, List.of(), (review, _) -> review.budget().check());
    assertThat(result.outcome()).isEqualTo(CheckResult.Outcome.UNKNOWN);
    assertThat(result.explanation()).contains("budget");
  }

  private static CheckContext strict(long stalenessNanos, boolean faultFree) {
    return new CheckContext(
        List.of(), 0, false, "", Duration.ofMinutes(1), stalenessNanos, faultFree, List.of());
  }

  private static Entry raise(long start, long found, long writes) {
    return ok(0, start, start + 1, found).values(found, writes);
  }

  private static CheckResult ledger(CheckContext context, Entry... entries) {
    return judge(
        context,
        List.of(entries),
        (review, ledger) -> {
          review.countLoss(true);
          new LedgerChecker(review, ledger, "k", "write").check();
        });
  }

  private static CheckResult register(CheckContext context, Staleness staleness, Entry... entries) {
    return judge(
        context,
        List.of(entries),
        (review, key) -> new RegisterChecker(review, key, "k").check(staleness));
  }

  private static CheckResult counter(Entry... entries) {
    return judge(
        context(0),
        List.of(entries),
        (review, key) -> new CounterChecker(review, key, "k").check());
  }

  private static CheckResult queue(Entry... entries) {
    List<Entry> history = Stream.concat(Stream.of(entries), Stream.of(ok(END, 60, 61, 0))).toList();
    return judge(context(0), history, (review, key) -> new QueueChecker(review, key, "q").check());
  }

  private static void assertValid(CheckResult result) {
    assertThat(result.outcome()).as(result.toString()).isEqualTo(CheckResult.Outcome.VALID);
  }

  private static void assertInvalid(CheckResult result, String explanation) {
    assertThat(result.outcome()).as(result.toString()).isEqualTo(CheckResult.Outcome.INVALID);
    assertThat(result.explanation()).contains(explanation);
    assertThat(result.witness()).isNotEmpty();
  }
}

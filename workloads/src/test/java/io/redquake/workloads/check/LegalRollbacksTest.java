package io.redquake.workloads.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.CheckContext.Outage;
import io.redquake.workloads.api.CheckResult;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

/**
 * A simulated server that does all that is legal: it is killed, rolls back within the allowed
 * window, and applies abandoned operations late. No checker may object.
 */
class LegalRollbacksTest {
  private static final int STEPS = 120;
  private static final int CLIENTS = 4;

  @Property(tries = 3_000, seed = "1")
  void theRegisterCheckerAcceptsThem(@ForAll long seed) {
    new Register().assertAccepted(new Random(seed));
  }

  @Property(tries = 3_000, seed = "2")
  void theCounterCheckerAcceptsThem(@ForAll long seed) {
    new Counter().assertAccepted(new Random(seed));
  }

  @Property(tries = 3_000, seed = "3")
  void theQueueCheckerAcceptsThem(@ForAll long seed) {
    new Queue().assertAccepted(new Random(seed));
  }

  @Property(tries = 3_000, seed = "4")
  void theRegisterCheckerStillFindsAnOldValueThatNoRollbackExplains(@ForAll long seed) {
    new Register().assertRejectedIfAnEraIs(new Random(seed));
  }

  @Property(tries = 3_000, seed = "5")
  void theCounterCheckerStillFindsAnOldValueThatNoRollbackExplains(@ForAll long seed) {
    new Counter().assertRejectedIfAnEraIs(new Random(seed));
  }

  /** {@code S} is the server's state, which is never changed in place. */
  private abstract static class Simulation<S> {
    final List<Entry> history = new ArrayList<>();
    long now;
    private final NavigableMap<Long, S> states = new TreeMap<>();
    private final List<Entry> underWay = new ArrayList<>();
    private final List<Entry> applied = new ArrayList<>();
    private final List<Entry> abandoned = new ArrayList<>();
    private final List<Outage> outages = new ArrayList<>();

    Simulation(S initial) {
      states.put(Long.MIN_VALUE, initial);
    }

    abstract Entry request(Random random);

    /** Writes the reply into the operation. */
    abstract S apply(Entry operation, S state);

    abstract void readFinal(S state);

    abstract void check(Review review, KeyHistory operations);

    void answered(Entry operation) {
      history.add(operation);
    }

    void unanswered(Entry operation) {
      history.add(
          Histories.entry(
              operation.kind, Outcome.UNKNOWN, operation.startNanos, now, operation.value));
    }

    final Entry now(int kind, long value) {
      return Histories.ok(kind, now, now, value);
    }

    final void send(Entry operation) {
      underWay.add(operation);
    }

    final void finalRead(int kind, long value) {
      now++;
      history.add(now(kind, value));
      history.getLast().connection = Entry.FINAL_READ;
    }

    /** Fills the history, and returns the window within which the server rolled back. */
    private long simulate(Random random) {
      long window = 1L + random.nextInt(60);
      for (; now < STEPS; now++) {
        step(random, window);
      }
      Stream.concat(underWay.stream(), applied.stream()).forEach(this::unanswered);
      readFinal(states.lastEntry().getValue());
      return window;
    }

    /** One read gets an earlier one's value. Judging each era on its own is the slow, plain way. */
    final void assertRejectedIfAnEraIs(Random random) {
      long window = simulate(random);
      List<Entry> reads =
          history.stream().filter(entry -> entry.kind == RegisterChecker.READ).toList();
      int spoilt = random.nextInt(reads.size());
      reads.get(spoilt).value = reads.get(random.nextInt(spoilt + 1)).value;
      boolean anEraIsWrong =
          IntStream.rangeClosed(0, outages.size())
              .mapToObj(
                  era -> Histories.judge(Histories.context(0), asOf(era, window), this::check))
              .anyMatch(result -> result.outcome() == CheckResult.Outcome.INVALID);
      if (anEraIsWrong) {
        CheckContext context = Histories.context(window, outages.toArray(Outage[]::new));
        assertThat(Histories.judge(context, history, this::check).outcome())
            .isEqualTo(CheckResult.Outcome.INVALID);
      }
      Statistics.collect(anEraIsWrong && !outages.isEmpty());
      Statistics.coverage(cases -> cases.check(true).percentage(share -> share > 10));
    }

    /** What came after the era, or an earlier outage may have undone, has an unknown outcome. */
    private List<Entry> asOf(int era, long window) {
      List<Entry> entries = new ArrayList<>();
      for (Entry entry : history) {
        boolean doubted =
            (era < outages.size() && entry.endNanos >= outages.get(era).startNanos())
                || outages.stream().limit(era).anyMatch(kill -> mayUndo(kill, window, entry));
        Outcome outcome = doubted ? Outcome.UNKNOWN : entry.outcome;
        entries.add(
            Histories.entry(entry.kind, outcome, entry.startNanos, entry.endNanos, entry.value));
      }
      return entries;
    }

    private boolean mayUndo(Outage kill, long window, Entry entry) {
      return entry.startNanos <= kill.endNanos()
          && history.stream()
              .anyMatch(late ->
                  late.endNanos >= kill.startNanos() - window && late.startNanos <= entry.endNanos);
    }

    final void assertAccepted(Random random) {
      long window = simulate(random);
      Outage[] kills = outages.toArray(Outage[]::new);
      CheckResult result = Histories.judge(Histories.context(window, kills), history, this::check);
      assertThat(result.outcome()).as(result.toString()).isEqualTo(CheckResult.Outcome.VALID);

      Statistics.collect(
          Histories.judge(Histories.context(0, kills), history, this::check).outcome());
      Statistics.coverage(withoutAllowance ->
          withoutAllowance.check(CheckResult.Outcome.INVALID).percentage(share -> share > 15));
    }

    private void step(Random random, long window) {
      int roll = random.nextInt(100);
      if (roll < 2) {
        kill(random, window);
      } else if (roll < 5 && !underWay.isEmpty()) {
        abandoned.add(any(underWay, random));
        unanswered(abandoned.getLast());
      } else if (roll < 8 && !applied.isEmpty()) {
        unanswered(any(applied, random));
      } else if (roll < 10 && !abandoned.isEmpty()) {
        run(any(abandoned, random));
      } else if (roll < 40 && !underWay.isEmpty()) {
        applied.add(any(underWay, random));
        run(applied.getLast());
      } else if (roll < 70 && !applied.isEmpty()) {
        Entry operation = any(applied, random);
        operation.endNanos = now;
        answered(operation);
      } else if (underWay.size() + applied.size() < CLIENTS) {
        send(request(random));
      }
    }

    /** Replies that were on their way still arrive, and the load may be served before the end. */
    private void kill(Random random, long window) {
      long point = now - random.nextLong(window + 1);
      states.subMap(point, now).clear();
      outages.add(new Outage("kill", now, now + random.nextInt(4)));
    }

    private void run(Entry operation) {
      states.put(now, apply(operation, states.lastEntry().getValue()));
    }

    private static Entry any(List<Entry> operations, Random random) {
      return operations.remove(random.nextInt(operations.size()));
    }
  }

  private static final class Register extends Simulation<Long> {
    Register() {
      super(RegisterChecker.NOTHING);
    }

    @Override
    Entry request(Random random) {
      return random.nextBoolean()
          ? now(RegisterChecker.WRITE, now + 1)
          : now(RegisterChecker.READ, 0);
    }

    @Override
    Long apply(Entry operation, Long value) {
      operation.value = operation.kind == RegisterChecker.READ ? value : operation.value;
      return operation.value;
    }

    @Override
    void unanswered(Entry operation) {
      if (operation.kind == RegisterChecker.WRITE) {
        super.unanswered(operation);
      }
    }

    @Override
    void readFinal(Long value) {
      finalRead(RegisterChecker.READ, value);
    }

    @Override
    void check(Review review, KeyHistory operations) {
      new RegisterChecker(review, operations, "k").check(new Staleness());
    }
  }

  private static final class Counter extends Simulation<Long> {
    Counter() {
      super(0L);
    }

    @Override
    Entry request(Random random) {
      return now(random.nextBoolean() ? CounterChecker.INCREMENT : CounterChecker.READ, 0);
    }

    @Override
    Long apply(Entry operation, Long count) {
      operation.value = count + (operation.kind == CounterChecker.INCREMENT ? 1 : 0);
      return operation.value;
    }

    @Override
    void readFinal(Long count) {
      finalRead(CounterChecker.READ, count);
    }

    @Override
    void check(Review review, KeyHistory operations) {
      new CounterChecker(review, operations, "k") {
        @Override
        protected String otherCauseOfSameResult(int one, int other) {
          return "lost update";
        }
      }.check();
    }
  }

  private record Jobs(List<Long> queued, List<Long> processing) {}

  private static final class Queue extends Simulation<Jobs> {
    Queue() {
      super(new Jobs(List.of(), List.of()));
    }

    @Override
    Entry request(Random random) {
      return random.nextBoolean() ? now(QueueChecker.PUSH, now + 1) : now(QueueChecker.TAKE, 0);
    }

    @Override
    Jobs apply(Entry operation, Jobs before) {
      Jobs jobs = new Jobs(new ArrayList<>(before.queued), new ArrayList<>(before.processing));
      if (operation.kind == QueueChecker.PUSH) {
        jobs.queued.add(operation.value);
      } else if (operation.kind == QueueChecker.ACKNOWLEDGE) {
        operation.extra = jobs.processing.remove((Object) operation.value) ? 1 : 0;
      } else if (!jobs.queued.isEmpty()) {
        operation.value = jobs.queued.removeFirst();
        jobs.processing.add(operation.value);
      }
      return jobs;
    }

    @Override
    void answered(Entry operation) {
      if (operation.kind == QueueChecker.TAKE && operation.value == 0) {
        operation.kind = QueueChecker.EMPTY;
      } else if (operation.kind == QueueChecker.TAKE) {
        send(now(QueueChecker.ACKNOWLEDGE, operation.value));
      }
      super.answered(operation);
    }

    @Override
    void readFinal(Jobs jobs) {
      jobs.queued.forEach(job -> finalRead(QueueChecker.STILL_QUEUED, job));
      jobs.processing.forEach(job -> finalRead(QueueChecker.STILL_PROCESSING, job));
      finalRead(QueueChecker.END, 0);
    }

    @Override
    void check(Review review, KeyHistory operations) {
      new QueueChecker(review, operations, "q").check();
    }
  }
}

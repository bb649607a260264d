package io.redquake.workloads.kit;

import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.LedgerChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.History;
import io.redquake.workloads.history.Outcome;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An exact account of writes in bounded memory. Each connection has a counter of its own, its
 * ledger, which every write raises in the same atomic step; so each reply says how many of the
 * connection's writes the server has. After an unknown outcome the connection takes a new ledger,
 * since the old one may change at any time.
 */
public final class Ledgers implements AutoCloseable {
  /** One counter. It belongs to one connection, and so to one thread. */
  public final class Ledger {
    private final int id;
    private final int connection;
    private final String key;

    private Ledger(int id, int connection) {
      this.id = id;
      this.connection = connection;
      key = keyOf(id, connection);
    }

    public String key() {
      return key;
    }

    /** A call has raised the ledger by {@code writes}, to {@code count}. */
    public void raised(Call call, long count, long writes) {
      record(call, Outcome.OK, count - writes, writes);
    }

    /** A call that would have raised the ledger by {@code writes} has no answer. */
    public void unanswered(Call call, Outcome outcome, long writes) {
      if (outcome == Outcome.UNKNOWN) {
        record(call, outcome, 0, writes);
        if (current[connection] == this) {
          current[connection] = null;
        }
      }
    }

    private void record(Call call, Outcome outcome, long before, long writes) {
      int kind = call.operation().redirected() ? LedgerChecker.REDIRECTED : 0;
      history
          .recorder(call.client.thread())
          .add(call.entry(id, kind, outcome).values(before, writes));
    }
  }

  private final CallWorkload workload;
  private final int groups;
  private final History history;
  private final @Nullable Ledger[] current;
  private final IntArrayList connectionOfId = new IntArrayList();

  /** A connection's ledger lies in the slot of {@link #groupOf} that connection. */
  public Ledgers(CallWorkload workload, WorkloadContext context, int groups) {
    this.workload = workload;
    this.groups = groups;
    history = new History(context.historyFolder(), "ledgers", context.threads());
    current = new @Nullable Ledger[context.connections()];
  }

  public int groupOf(int connection) {
    return connection % groups;
  }

  public Ledger of(Client client) {
    Ledger ledger = current[client.connection()];
    if (ledger == null) {
      ledger = open(client.connection());
      current[client.connection()] = ledger;
    }
    return ledger;
  }

  /** {@code countOf} turns a stored value into a number of writes. */
  public void readFinal(FinalReads reads, LongUnaryOperator countOf) {
    reads.each(
        connectionOfId.size(),
        id -> new Object[] {"GET", keyOf((int) id)},
        (reply, id) -> {
          long count = countOf.applyAsLong(Replies.stored(reply, 0));
          history.finalRecorder().add(reads.entry(id, 0).values(count, 0));
        });
  }

  /** {@code noun} is what one write is, such as "transfer". */
  public void judge(Review review, String noun, boolean finalStateWasRead) {
    review.countLoss(true);
    review.needFinalRead(finalStateWasRead);
    history.forEachKey(
        review.budget(),
        ledger -> new LedgerChecker(review, ledger, keyOf(ledger.key()), noun).check());
  }

  @Override
  public void close() {
    history.close();
  }

  private synchronized Ledger open(int connection) {
    connectionOfId.add(connection);
    return new Ledger(connectionOfId.size() - 1, connection);
  }

  private String keyOf(int id) {
    return keyOf(id, connectionOfId.getInt(id));
  }

  private String keyOf(int id, int connection) {
    return workload.key(groupOf(connection), "ledger:" + id);
  }
}

package io.redquake.workloads.kit;

import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Review;
import java.util.List;

/** A workload in which each connection writes within one group of keys, and keeps a ledger. */
public abstract class LedgerWorkload extends CallWorkload {
  protected final Ledgers ledgers;

  /** The groups that some connection writes to. */
  protected final int groups;

  private final String noun;

  /** {@code noun} is what one write is, such as "transfer". */
  protected LedgerWorkload(
      WorkloadContext context,
      List<OperationType> operations,
      KeyChoice keys,
      int groups,
      String noun,
      String property,
      String promise) {
    super(context, operations, keys, property, promise);
    this.groups = Math.min(groups, context.connections());
    this.noun = noun;
    ledgers = new Ledgers(this, context, this.groups);
  }

  /** A ledger for each connection, and the keys of each group. */
  @Override
  public long estimatedBytes() {
    return context.connections() * keyBytes(Long.BYTES) + groups * super.estimatedBytes();
  }

  @Override
  protected void judge(Review review) {
    ledgers.judge(review, noun, finalStateWasRead());
  }

  @Override
  public final void close() {
    super.close();
    ledgers.close();
  }
}

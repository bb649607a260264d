package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Demand;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.LedgerWorkload;
import io.redquake.workloads.kit.Ledgers;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Routine;
import io.redquake.workloads.kit.RoutineCall;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Sales from a limited stock, by Lua. Each shop sells one item until it is sold out, and then the
 * next, so that the last unit is fought over again and again. An item that the server does not have
 * yet is at its full stock.
 */
public final class StockWorkload extends LedgerWorkload {
  private static final int MAX_UNITS = 3;
  private static final int ANY_STOCK = -1;
  private static final int ITEM_BYTES = 32;

  /** KEYS: item, ledger. ARGV: starting stock, units, and the stock to find, or -1 for any. */
  public static final String SELL_SCRIPT =
      """
      local item = redis.call('HMGET', KEYS[1], 'left', 'sold')
      local left, sold = tonumber(item[1] or ARGV[1]), tonumber(item[2] or 0)
      local units, wanted = tonumber(ARGV[2]), tonumber(ARGV[3])
      if left < units or (wanted >= 0 and left ~= wanted) then
        return {0, left, sold}
      end
      redis.call('HSET', KEYS[1], 'left', left - units)
      sold = redis.call('HINCRBY', KEYS[1], 'sold', units)
      return {redis.call('INCR', KEYS[2]), left - units, sold}
      """;

  private static final Routine SELL = Routine.script(SELL_SCRIPT);

  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "stock",
          "Lua deduction and compare-and-set; never oversold, and sold plus left is the start");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      int shops = parameters.get("shops", Type.integer(1, 10_000), 8);
      int stock = parameters.get("stock", Type.integer(1, 1_000_000), 200);
      List<OperationType> mix =
          Mix.read(parameters, pipelined("deduct", 3), pipelined("compare-and-set", 1));
      return context -> new StockWorkload(context, mix, shops, stock);
    }
  }

  private final int stock;

  /** The item on sale in each shop. Item n belongs to shop n modulo the number of shops. */
  private final AtomicIntegerArray onSale;

  private final Ratio conflicts = Ratio.percent("compare-and-set conflicts");

  private StockWorkload(WorkloadContext context, List<OperationType> mix, int shops, int stock) {
    super(
        context,
        mix,
        KeyChoice.uniform(1),
        shops,
        "sale",
        "not oversold",
        "nothing was oversold, sold plus left was always the start, and no sale was lost");
    this.stock = stock;
    onSale = new AtomicIntegerArray(IntStream.range(0, groups).toArray());
  }

  @Override
  public void prepare(Session session) {
    SELL.load(session);
  }

  /** Every item that was sold out stays until the final read. */
  @Override
  public long estimatedGrowthBytes(Session session, Demand demand) {
    double itemsPerSale = Math.min(1, (1 + MAX_UNITS) / 2.0 / stock);
    return (long) (demand.operations() * itemsPerSale * keyBytes(ITEM_BYTES));
  }

  @Override
  protected Call begin(String operation, Client client) {
    int item = onSale.get(ledgers.groupOf(client.connection()));
    int units = 1 + client.rng().below(MAX_UNITS);
    return operation.equals("deduct")
        ? new Sale(client, ledgers.of(client), item, units, ANY_STOCK)
        : new Look(client, item, units);
  }

  @Override
  protected void readFinal(Session session) {
    FinalReads reads = finalReads(session);
    reads.each(
        IntStream.range(0, groups).map(onSale::get).max().orElse(0) + 1L,
        this::lookCommand,
        (reply, item) -> {
          long left = Math.clamp(readItem(item, reply, reads::proof), 0, stock);
          reads.record(reads.entry(item, 0).values(0, left));
        });
    ledgers.readFinal(reads, count -> count);
  }

  @Override
  protected void judge(Review review) {
    super.judge(review);
    int[] buyerOfUnit = new int[stock];
    history.forEachKey(review.budget(), sales -> findUnitSoldTwice(review, sales, buyerOfUnit));
  }

  @Override
  public List<Figure> figures() {
    return Ratio.figures(conflicts);
  }

  /**
   * Each sale took the units just above the stock that it left, so no two may share one. The final
   * read counts as a sale of all that was left.
   */
  private void findUnitSoldTwice(Review review, KeyHistory sales, int[] buyerOfUnit) {
    Arrays.fill(buyerOfUnit, -1);
    for (int i = 0; i < sales.size(); i++) {
      int sale = i;
      for (int unit = (int) sales.value(i); unit < sales.value(i) + sales.extra(i); unit++) {
        int other = buyerOfUnit[unit];
        if (other >= 0 && !review.rollbacks().maySeparate(sales, other, sale)) {
          check.violationUnlessEvicted(() ->
              new Proof(
                  (isFinal(sales, sale)
                          ? "a unit that was sold was back in "
                          : "two sales took the same unit of ")
                      + itemKey(sales.key()),
                  saleWitness(sales, other),
                  saleWitness(sales, sale)));
        }
        buyerOfUnit[unit] = sale;
      }
    }
  }

  private static Witness saleWitness(KeyHistory sales, int sale) {
    return sales.witness(
        sale,
        isFinal(sales, sale)
            ? "found %d left".formatted(sales.extra(sale))
            : "bought %d, leaving %d".formatted(sales.extra(sale), sales.value(sale)));
  }

  private static boolean isFinal(KeyHistory sales, int index) {
    return sales.connection(index) == Entry.FINAL_READ;
  }

  private String itemKey(long item) {
    return key(item % groups, "item:" + item);
  }

  private Object[] lookCommand(long item) {
    return new Object[] {"HMGET", itemKey(item), "left", "sold"};
  }

  /** Judges the reply to {@link #lookCommand}, and returns the stock left. */
  private long readItem(long item, ReplyReader reply, Function<String, Proof> proof) {
    long left = Replies.stored(Replies.array(reply, 2).next(), stock);
    isSound(item, left, Replies.stored(reply.next(), 0), proof);
    return left;
  }

  private boolean isSound(long item, long left, long sold, Function<String, Proof> proof) {
    if (left <= 0) {
      onSale.compareAndSet((int) item % groups, (int) item, (int) item + groups);
    }
    boolean sound = left >= 0 && sold >= 0 && left + sold == stock;
    if (!sound) {
      check.violation(() ->
          proof.apply(
              "found %d sold and %d left of %s, which began with %d"
                  .formatted(sold, left, itemKey(item), stock)));
    }
    return sound;
  }

  private final class Look extends Command {
    private final int item;
    private final int units;

    Look(Client client, int item, int units) {
      super(client, lookCommand(item));
      this.item = item;
      this.units = units;
    }

    @Override
    protected String describe() {
      return "HMGET";
    }

    @Override
    protected Step answered(ReplyReader reply) {
      long left = readItem(item, reply, this::proof);
      return left < units ? Step.OK : then(new Sale(client, ledgers.of(client), item, units, left));
    }
  }

  private final class Sale extends RoutineCall {
    private final Ledgers.Ledger ledger;
    private final int item;
    private final int units;
    private final long wanted;

    Sale(Client client, Ledgers.Ledger ledger, int item, int units, long wanted) {
      super(client, SELL, 2, itemKey(item), ledger.key(), stock, units, wanted);
      this.ledger = ledger;
      this.item = item;
      this.units = units;
      this.wanted = wanted;
    }

    @Override
    protected String describe() {
      return "a script selling " + units;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      long count = Replies.integer(Replies.array(reply, 3).next());
      long left = Replies.integer(reply.next());
      long sold = Replies.integer(reply.next());
      if (isSound(item, left, sold, this::proof) && count > 0) {
        Replies.require(sold >= units && (wanted == ANY_STOCK || left + units == wanted));
        record(item, 0, Outcome.OK, left, units);
      }
      if (count > 0) {
        ledger.raised(this, count, 1);
      }
      if (wanted != ANY_STOCK) {
        conflicts.count(operation(), count == 0);
      }
      return Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      ledger.unanswered(this, outcome, 1);
    }
  }
}

package io.redquake.workloads.bigkey;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Absences;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.CallWorkload;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.settings.Settings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Big keys of each type: read whole, scanned and read in part, and copied to be deleted. */
public final class BigKeyWorkload extends CallWorkload {
  /** Kinds of entry: data was missing in one reply, or in a whole scan; a deleted key was there. */
  static final int MISSING = 0;

  static final int MISSING_OVER_TIME = 1;
  static final int SURVIVED = 2;

  private static final int PART_ELEMENTS = 100;
  private static final int CHURN_ELEMENTS = 10;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super(
          "bigkey",
          "Reads, scans and deletions of big strings and collections; contents and counts");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      BigKeySettings settings = BigKeySettings.read(parameters);
      return context -> new BigKeyWorkload(context, settings);
    }
  }

  private final List<BigKey> keys = new ArrayList<>();
  private final Copies copies;
  private long preloadSentNanos;
  private long preloadAckedNanos;

  private BigKeyWorkload(WorkloadContext context, BigKeySettings settings) {
    super(
        context,
        settings.mix(),
        KeyChoice.uniform(settings.shapes().size() * settings.keysPerType()),
        "contents",
        "contents and counts were right, and every scan returned all that stayed");
    for (int i = 0; i < settings.keysPerType(); i++) {
      for (Shape shape : settings.shapes()) {
        String name = key(keys.size(), shape.name().toLowerCase(Locale.ROOT));
        keys.add(new BigKey(keys.size(), shape, name, settings, context.seed()));
      }
    }
    copies = new Copies(this, settings);
  }

  @Override
  public List<String> disruptions(Session session) {
    return List.of("the bigkey workload blocks the server while it reads and deletes big keys");
  }

  @Override
  public long estimatedBytes() {
    return keys.stream().mapToLong(BigKey::estimatedBytes).sum()
        + copies.limit() * keys.stream().mapToLong(BigKey::estimatedBytes).max().orElse(0);
  }

  @Override
  public void prepare(Session session) {
    preloadSentNanos = context.clockNanos().getAsLong();
    keys.forEach(key -> key.preload(session));
    preloadAckedNanos = context.clockNanos().getAsLong();
  }

  @Override
  protected Call begin(String operation, Client client) {
    BigKey key = keys.get(client.picker().next(false));
    return switch (operation) {
      case "read-whole" -> new WholeRead(client, key);
      case "scan" ->
          key.shape.hasTable() ? new Scan(client, key) : new PartRead(client, key, 0, true);
      case "read-part" -> new PartRead(client, key, client.rng().below(key.units), false);
      case "churn" -> key.shape.hasTable() ? new Churn(client, key) : size(client, key);
      default -> copies.begin(operation, client, key);
    };
  }

  @Override
  protected void readFinal(Session session) {
    FinalReads reads = finalReads(session);
    reads.each(
        keys.size(),
        i -> new Object[] {keys.get((int) i).shape.size, keys.get((int) i).name},
        (reply, i) -> {
          BigKey key = keys.get((int) i);
          if (!key.isFull(Replies.integer(reply))) {
            reads.record(sincePreload(reads.entry(key.number, MISSING)));
          }
        });
  }

  @Override
  protected void judge(Review review) {
    Absences.judge(
        review, history, number -> "all of " + nameOf(number), entry -> entry.kind != MISSING);
    history.forEach(review.budget(), entry -> judgeOverTime(review, entry));
  }

  /** A cursor, and a deletion under way, mean nothing to a restarted server or another node. */
  private void judgeOverTime(Review review, Entry entry) {
    if (entry.kind == MISSING
        || review.rollbacks().interrupt(entry.startNanos, entry.endNanos)
        || review.mayHaveMoved(entry.startNanos, entry.endNanos)) {
      return;
    }
    if (entry.kind == SURVIVED) {
      check.violation(() -> proof(entry, "a copy of ", " was there after its deletion"));
    } else if (!review.rollbacks().excuse(preloadSentNanos, preloadAckedNanos, entry.endNanos)) {
      check.violationUnlessEvicted(
          () -> proof(entry, "a whole scan of ", " missed elements that were never removed"));
    }
  }

  private Proof proof(Entry entry, String beforeKey, String afterKey) {
    String sentence = beforeKey + nameOf(entry.key) + afterKey;
    return new Proof(
        sentence,
        new Witness(Entry.who(entry.connection), sentence, entry.startNanos, entry.endNanos));
  }

  @Override
  public List<Figure> figures() {
    return copies.figures();
  }

  /** Records the operation that {@code call} belongs to, unless what it found {@code isRight}. */
  Step expect(boolean isRight, Client client, Call call, BigKey key, int kind) {
    if (!isRight) {
      Entry entry = call.entry(key.number, kind, Outcome.OK);
      entry.startNanos = call.operation().sentNanos();
      client.recorder().add(sincePreload(entry));
    }
    return Step.OK;
  }

  Call size(Client client, BigKey key) {
    return new Command(client, key.shape.size, key.name) {
      @Override
      protected Step answered(ReplyReader reply) {
        return expect(key.isFull(Replies.integer(reply)), client, this, key, MISSING);
      }
    };
  }

  private Entry sincePreload(Entry read) {
    return Absences.since(read, preloadSentNanos, preloadAckedNanos);
  }

  private String nameOf(long number) {
    return keys.get((int) number).name;
  }

  private final class WholeRead extends Call {
    private final BigKey key;

    WholeRead(Client client, BigKey key) {
      super(client);
      this.key = key;
    }

    @Override
    protected int write(RespWriter out) {
      key.writeWholeRead(out);
      return 1;
    }

    @Override
    protected String describe() {
      return "a read of all of " + key.name;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      return expect(key.isComplete(reply), client, this, key, MISSING);
    }
  }

  /** A read of one part, or of page after page to the end. */
  private final class PartRead extends Call {
    private final BigKey key;
    private final int from;
    private final int to;
    private final boolean goesOn;

    PartRead(Client client, BigKey key, int from, boolean goesOn) {
      super(client);
      this.key = key;
      this.from = from;
      this.goesOn = goesOn;
      to = goesOn ? key.pageEnd(from) : Math.min(key.units, from + PART_ELEMENTS);
    }

    @Override
    protected int write(RespWriter out) {
      key.writePartRead(out, from, to);
      return 1;
    }

    @Override
    protected String describe() {
      return "a read of %s from %d to %d".formatted(key.name, from, to - 1);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      boolean present = key.hasPart(reply, from, to);
      return present && goesOn && to < key.units
          ? then(new PartRead(client, key, to, true))
          : expect(present, client, this, key, MISSING);
    }
  }

  private final class Scan extends Call {
    private final BigKey key;
    private final BitSet seen = new BitSet();
    private String cursor = "0";

    Scan(Client client, BigKey key) {
      super(client);
      this.key = key;
    }

    @Override
    protected int write(RespWriter out) {
      out.command(key.shape.scan, key.name, cursor, "COUNT", key.page);
      return 1;
    }

    @Override
    protected String describe() {
      return key.shape.scan + " " + key.name + " " + cursor;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      cursor = Replies.array(reply, 2).next().text();
      key.collect(reply.next(), seen);
      if (!cursor.equals("0")) {
        return then(this);
      }
      return operation().redirected()
          ? unjudged()
          : expect(key.hasAll(seen), client, this, key, MISSING_OVER_TIME);
    }
  }

  /** Adds or removes passing elements, so that tables change under the scans. */
  private static final class Churn extends Call {
    private final BigKey key;

    Churn(Client client, BigKey key) {
      super(client);
      this.key = key;
    }

    @Override
    protected int write(RespWriter out) {
      int from = key.units + client.rng().below(key.passingUnits);
      int to = Math.min(from + CHURN_ELEMENTS, key.units + key.passingUnits);
      if (client.rng().nextBoolean()) {
        key.writeAdd(out, from, to);
      } else {
        key.writeRemove(out, key.name, from, to);
      }
      return 1;
    }

    @Override
    protected String describe() {
      return "a change to " + key.name;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      Replies.require(Replies.integer(reply) <= CHURN_ELEMENTS);
      return Step.OK;
    }
  }
}

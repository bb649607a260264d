package io.redquake.workloads.bigkey;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Figure;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Ratio;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Tolerance;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * The deletions of big keys. Each copies a key, deletes the copy in its own way, and sees that it
 * is gone. Only so many copies exist at once; an operation that finds none free reads a size.
 */
final class Copies {
  private final BigKeyWorkload workload;
  private final Tolerance tolerance;
  private final int limit;
  private final Semaphore free;
  private final AtomicLong made = new AtomicLong();

  private final Map<String, Ratio> removalMillis = new LinkedHashMap<>();
  private final Ratio skipped = Ratio.percent("deletions skipped because no copy was free");

  Copies(BigKeyWorkload workload, BigKeySettings settings) {
    this.workload = workload;
    tolerance = settings.tolerance();
    limit = settings.copies();
    free = new Semaphore(limit);
    for (String way : List.of("del", "unlink", "trim", "expire")) {
      removalMillis.put("copy-" + way, Ratio.plain("mean milliseconds to " + way + " a copy"));
    }
  }

  int limit() {
    return limit;
  }

  Call begin(String operation, Client client, BigKey key) {
    boolean isFree = free.tryAcquire();
    skipped.add(isFree ? 0 : 1, 1);
    return isFree ? new Deletion(client, operation, key) : workload.size(client, key);
  }

  List<Figure> figures() {
    return Ratio.figures(
        Stream.concat(removalMillis.values().stream(), Stream.of(skipped)).toArray(Ratio[]::new));
  }

  private final class Deletion extends Call {
    private final String way;
    private final BigKey key;
    private final String copy;

    private boolean copied;
    private int trimmed;
    private long copiedNanos;
    private long removalAckedNanos;
    private boolean removalAcked;
    private boolean asksAgain;

    Deletion(Client client, String way, BigKey key) {
      super(client);
      this.way = way;
      this.key = key;
      copy = key.name + ":copy:" + made.incrementAndGet();
    }

    @Override
    protected int write(RespWriter out) {
      if (asksAgain) {
        out.command(copied ? "EXISTS" : key.shape.size, copy);
        return 1;
      }
      if (!copied) {
        String orphan = key.orphans.poll();
        if (orphan != null) {
          out.command("UNLINK", orphan);
        }
        out.command("COPY", key.name, copy, "REPLACE").command(key.shape.size, copy);
        return orphan == null ? 2 : 3;
      }
      if (!removalAcked) {
        writeRemoval(out);
      }
      out.command("EXISTS", copy);
      return removalAcked ? 1 : 2;
    }

    @Override
    protected String describe() {
      return way + " of " + key.name;
    }

    @Override
    protected Step answered(ReplyReader last) {
      long result = Replies.integer(last);
      // After a redirect, the read may have run before the change that it is to see.
      asksAgain = !asksAgain && operation().redirected();
      if (asksAgain) {
        return then(this);
      }
      if (!copied) {
        workload.expect(key.isFull(result), client, this, key, BigKeyWorkload.MISSING);
        copied = true;
        copiedNanos = nowNanos();
        return then(this);
      }
      if (result != 0 && isUnderWay()) {
        return then(this);
      }
      free.release();
      Objects.requireNonNull(removalMillis.get(way))
          .add(operation(), (nowNanos() - copiedNanos) / 1_000, 1_000);
      return workload.expect(result == 0, client, this, key, BigKeyWorkload.SURVIVED);
    }

    @Override
    protected void unanswered(Outcome outcome) {
      key.orphans.add(copy);
      free.release();
    }

    private void writeRemoval(RespWriter out) {
      switch (way) {
        case "copy-del" -> out.command("DEL", copy);
        case "copy-unlink" -> out.command("UNLINK", copy);
        case "copy-expire" -> out.command("PEXPIRE", copy, 1);
        default -> {
          int to = Math.min(trimmed + key.page, key.units + key.passingUnits);
          key.writeRemove(out, copy, trimmed, to);
          trimmed = to;
        }
      }
    }

    /** Whether the copy may rightly still be there. */
    private boolean isUnderWay() {
      if (!way.equals("copy-expire")) {
        return trimmed > 0 && trimmed < key.units + key.passingUnits;
      }
      if (!removalAcked) {
        removalAcked = true;
        removalAckedNanos = nowNanos();
      }
      return sentNanos() - removalAckedNanos <= tolerance.longestNanos(1);
    }
  }
}

package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.topology.Layout;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.CheckContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Notices every change of a primary, whatever caused it. A failover is an outage for the checkers,
 * from the start of its cause until the old primary has stopped taking writes.
 */
final class FailoverWatch {

  private static final class Promotion {
    final Endpoint old;
    final long startNanos;
    long endNanos;
    boolean oldIsDemoted;

    Promotion(Endpoint old, long startNanos, long endNanos) {
      this.old = old;
      this.startNanos = startNanos;
      this.endNanos = endNanos;
    }
  }

  private final Stage stage;
  private final List<Promotion> promotions = new ArrayList<>();
  private Layout last;
  private long lastNanos;

  FailoverWatch(Stage stage, Layout first) {
    this.stage = stage;
    this.last = first;
    this.lastNanos = stage.clock.getAsLong();
  }

  /** Returns when the run is stopped. */
  void run(Duration period) {
    while (stage.waitUntil(stage.clock.getAsLong() + period.toNanos())) {
      look();
    }
  }

  synchronized void look() {
    long askedNanos = stage.clock.getAsLong();
    stage
        .nodes
        .ask()
        .ifPresent(now -> {
          last.shards().forEach(before -> compare(before, now));
          last = now;
          lastNanos = askedNanos;
        });
    for (Promotion promotion : promotions) {
      if (!promotion.oldIsDemoted) {
        String role = Nodes.roleOf(promotion.old);
        promotion.oldIsDemoted = role.equals("slave");
        promotion.endNanos = role.isEmpty() ? promotion.endNanos : stage.clock.getAsLong();
      }
    }
  }

  synchronized List<CheckContext.Outage> outages() {
    return promotions.stream()
        .map(promotion ->
            new CheckContext.Outage("failover", promotion.startNanos, promotion.endNanos))
        .toList();
  }

  private void compare(Layout.Shard before, Layout now) {
    if (now.primaries().contains(before.primary())) {
      return;
    }
    int slot = before.slots().getFirst().first();
    Optional<Endpoint> successor =
        now.shardOf(slot)
            .map(Layout.Shard::primary)
            .filter(primary -> !last.primaries().contains(primary));
    // Sentinels learn of a failover one by one, and one that lags must not undo it.
    if (successor.isPresent() && !isOldNews(before.primary(), successor.get())) {
      record(before.primary(), successor.get());
    }
  }

  private boolean isOldNews(Endpoint old, Endpoint successor) {
    return promotions.stream()
        .anyMatch(
            known -> !known.oldIsDemoted && (known.old.equals(old) || known.old.equals(successor)));
  }

  private void record(Endpoint old, Endpoint successor) {
    long now = stage.clock.getAsLong();
    Optional<Episode> cause = stage.lastFaultOn(old);
    long startNanos = cause.map(Episode::startNanos).orElse(lastNanos);
    promotions.add(new Promotion(old, startNanos, now));
    String when =
        "At " + Words.millis(now - stage.originNanos) + ", " + successor + " took over from " + old;
    if (cause.isPresent()) {
      stage.write(new Fact.Figure("failover", "failover time", (now - startNanos) / 1e6, "ms"));
      stage.write(
          new Fact.Note(
              when
                  + ", "
                  + Words.millis(now - startNanos)
                  + " after the fault '"
                  + cause.get().kind()
                  + "' began."));
    } else {
      stage.write(new Fact.Note(when + ". No fault of this run was aimed at that node."));
    }
  }
}

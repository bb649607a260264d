package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Polling;
import io.redquake.harness.target.Readiness;
import io.redquake.harness.topology.Layout;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.CheckContext;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One time that a fault happens: its times and its evidence, and the means to bring it about. */
final class Episode {
  private static final Duration HEALING_LIMIT = Duration.ofSeconds(30);
  private static final Duration RECONNECTING = Duration.ofSeconds(1);

  final Stage stage;
  private final Timetable.Entry entry;
  private final int repeat;

  /** Who had which role when it was due. */
  private final Layout layout;

  private final List<String> evidence = new ArrayList<>();
  private final int id;
  private final boolean isCounted;
  private boolean begun;
  private volatile long startNanos;
  private long tryNanos;
  private volatile long endNanos = -1;
  private boolean tookEffect;
  private boolean isOutage;
  private boolean mustSayHowItHealed;
  private @Nullable Boolean healed;

  /** Null if the target has no such node now. */
  private @Nullable Endpoint aim;

  Episode(Stage stage, Timetable.Slot slot, int repeat) {
    this.stage = stage;
    this.id = slot.id();
    this.entry = slot.entry();
    this.isCounted = slot.isCounted();
    this.repeat = repeat;
    this.layout = stage.nodes.layout();
  }

  String kind() {
    return entry.kind().name();
  }

  /** How often this fault has happened before. */
  int repeat() {
    return repeat;
  }

  /** The prefix of this fault's keys. */
  String keys() {
    return stage.keys(entry);
  }

  Layout layout() {
    return layout;
  }

  Layout.Shard shard() {
    return entry.choice().shard(layout);
  }

  /** The slots of its shard when no fault has moved any. */
  List<Layout.SlotRange> homeSlots() {
    return entry.choice().shard(stage.nodes.first()).slots();
  }

  /** The node of a fault that takes one. */
  Endpoint node() {
    return entry.choice().node(layout);
  }

  /** The nodes of a fault that takes many; if the scenario leaves them open, later ones too. */
  Predicate<Endpoint.Address> scope() {
    return entry.choice().isOpen() ? _ -> true : entry.choice().nodes(layout)::contains;
  }

  long startNanos() {
    return startNanos;
  }

  boolean isActiveSince(long runNanos) {
    return endNanos < 0 || endNanos >= runNanos;
  }

  private boolean keepsNodeAway() {
    return endNanos < 0 && entry.kind().reach().needsStartedServers();
  }

  ServerControl server() {
    return stage.nodes.control(node());
  }

  void play() {
    try {
      aim = node();
      entry.fault().run(this);
    } catch (RunException e) {
      note(String.valueOf(e.getMessage()));
    } finally {
      begin();
      end();
      if (healed == null && !mustSayHowItHealed) {
        confirmServing();
      }
      if (isOutage) {
        stage.outages.add(new CheckContext.Outage(kind(), startNanos, stage.clock.getAsLong()));
      } else if (kind().equals("reshard")) {
        stage.moves.add(new CheckContext.Outage(kind(), startNanos, stage.clock.getAsLong()));
      }
      stage.active.remove(this);
      stage.write(
          new Fact.FaultEnd(
              id,
              Math.ceilDiv(endNanos - stage.originNanos, 1_000_000),
              tookEffect,
              Boolean.TRUE.equals(healed),
              String.join("; ", evidence)));
    }
  }

  /** To be called just before the first thing that the load could feel. */
  void begin() {
    if (!begun) {
      begun = true;
      stage.anyBegun = true;
      startNanos = stage.clock.getAsLong();
      tryNanos = startNanos;
      stage.active.add(this);
      if (!entry.kind().reach().isTraffic() && aim != null) {
        // A failover is timed from when the node went away, whatever else befalls it meanwhile.
        stage.lastOnNode.merge(
            aim.address(), this, (earlier, later) -> earlier.keepsNodeAway() ? earlier : later);
      }
      long startMillis = (startNanos - stage.originNanos) / 1_000_000;
      stage.write(new Fact.FaultStart(id, kind(), entry.description(), startMillis));
    }
  }

  /** As {@link #begin}, for a fault in which the server's process ends or is replaced. */
  void beginOutage() {
    isOutage = true;
    begin();
  }

  /** Waits out what is left of the fault's length, unless the run is stopped. */
  void hold() {
    var _ = stage.waitUntil(tryNanos + entry.fault().length().toNanos());
  }

  /**
   * For a fault that met no traffic. If a schedule put it where another fault had silenced the
   * server, waits for the server and returns true, and {@link #hold} counts from then.
   */
  boolean awaitAnotherTry() {
    long sinceNanos = tryNanos - RECONNECTING.toNanos();
    boolean again =
        !isCounted
            && !tookEffect
            && stage.lastOnNode.values().stream().anyMatch(other -> other.isActiveSince(sinceNanos))
            && awaitWhileRunning(() -> Readiness.of(node()) == Readiness.State.SERVING)
            && stage.waitUntil(stage.clock.getAsLong() + RECONNECTING.toNanos() / 4);
    if (again && tryNanos == startNanos) {
      note("it met no traffic during another fault, and was tried again");
    }
    tryNanos = stage.clock.getAsLong();
    return again;
  }

  /** Waits until {@code elapsed} after the beginning; false if the run is stopped first. */
  boolean holdUntil(Duration elapsed) {
    return stage.waitUntil(startNanos + elapsed.toNanos());
  }

  /** Waits for {@code time} or less, and returns whether the fault is to go on. */
  boolean pause(Duration time) {
    Duration until = time.plusNanos(elapsedNanos());
    Duration length = entry.fault().length();
    return holdUntil(until.compareTo(length) < 0 ? until : length) && hasTimeLeft();
  }

  /** Polls until {@code condition} holds, and returns false if the run is stopped first. */
  boolean awaitWhileRunning(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (!stage.waitUntil(stage.clock.getAsLong() + Polling.PERIOD_NANOS)) {
        return false;
      }
    }
    return true;
  }

  boolean hasTimeLeft() {
    return !stage.isStopping() && elapsedNanos() < entry.fault().length().toNanos();
  }

  long elapsedNanos() {
    return stage.clock.getAsLong() - startNanos;
  }

  /** The fault is over; looking at its healing is not part of it. */
  void end() {
    endNanos = endNanos < 0 ? stage.clock.getAsLong() : endNanos;
  }

  void effect(boolean seen, String what) {
    tookEffect |= seen;
    note(what);
  }

  /** A fault that does not say how it healed is healed when the server answers. */
  void healing(boolean seen, String what) {
    healed = seen && !Boolean.FALSE.equals(healed);
    note(what);
  }

  /** For a fault of which an answering server proves nothing. */
  void expectHealing() {
    mustSayHowItHealed = true;
  }

  void note(String what) {
    if (!what.isEmpty()) {
      evidence.add(what);
    }
  }

  /** Takes an answer of its node as the proof of healing. */
  void confirmServing() {
    confirmServing(aim == null ? stage.target.endpoint() : aim, false, "the server answers");
  }

  /** Takes an answer at {@code endpoint} as the proof of healing. */
  void confirmServing(Endpoint endpoint, boolean isProxy, String success) {
    boolean[] answered = {false};
    var _ =
        Polling.eventually(
            HEALING_LIMIT,
            () -> {
              // Through the proxy, a PING would count as another fault's effect.
              boolean mayAsk = !overlaps() || !isProxy;
              answered[0] = mayAsk && Readiness.of(endpoint) == Readiness.State.SERVING;
              return answered[0] || overlaps() || stage.failure != null;
            });
    if (answered[0]) {
      healing(true, success);
    } else if (overlaps()) {
      healing(true, "lifted while another fault went on");
    } else {
      healing(false, "the server does not answer");
    }
  }

  /** A connection straight to the server, as soon as other faults leave it able to serve. */
  Session connect() {
    Endpoint server = node();
    if (!awaitWhileRunning(() -> Readiness.of(server) == Readiness.State.SERVING)) {
      throw new RunException("the server did not serve again before the run ended");
    }
    return SocketSession.open(server, Stage.REPLY_LIMIT);
  }

  /** As {@link #connect}, but still waits for a while after the run is stopped. */
  Session connectToHeal() {
    Endpoint server = node();
    BooleanSupplier ready =
        () -> stage.failure != null || Readiness.of(server) == Readiness.State.SERVING;
    boolean isReady;
    do {
      isReady = Polling.eventually(HEALING_LIMIT, ready);
    } while (!isReady && !stage.isStopping());
    return SocketSession.open(server, Stage.REPLY_LIMIT);
  }

  boolean overlaps() {
    return stage.active.size() > 1;
  }
}

package io.redquake.harness.topology;

import io.redquake.harness.client.Endpoint;
import io.redquake.workloads.api.RunException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Which node has each slot, for all load threads. It follows the target in the background. */
public final class Router implements AutoCloseable {
  private static final Duration QUESTION_LIMIT = Duration.ofSeconds(1);
  private static final long REFRESH_MILLIS = 500;
  private static final long LEAST_GAP_MILLIS = 25;

  /**
   * A server in one role.
   *
   * @param index from 0, in the order of discovery
   * @param dial where the load connects: the server itself, or its proxy
   */
  public record Node(int index, Endpoint endpoint, Endpoint dial, boolean replica) {}

  @SuppressWarnings("ArrayRecordComponent") // indexed by slot, and never compared
  private record Table(Layout layout, Node[] primaries, Node[][] replicas, List<Node> nodes) {}

  private final Seeds seeds;
  private final Discovery discovery;
  private final UnaryOperator<Endpoint> dials;
  private final List<Node> known = new CopyOnWriteArrayList<>();
  private final Semaphore refreshWanted = new Semaphore(0);
  private final Thread refresher;
  private volatile Table table;

  public Router(Seeds seeds, Layout layout, UnaryOperator<Endpoint> dials) {
    this.seeds = seeds;
    this.dials = dials;
    discovery = new Discovery(seeds, QUESTION_LIMIT);
    table = tableOf(layout, known, dials);
    refresher = Thread.ofPlatform().name("redquake-topology").daemon().start(this::follow);
  }

  public boolean isCluster() {
    return seeds instanceof Seeds.Cluster;
  }

  public int shardCount() {
    return table.layout.shards().size();
  }

  public Node primary(int slot) {
    return table.primaries[slot];
  }

  /**
   * One of the slot's replicas, the same for the same {@code choice}; its primary if it has none.
   */
  public Node replica(int slot, int choice) {
    Node[] replicas = table.replicas[slot];
    return replicas.length == 0 ? primary(slot) : replicas[choice % replicas.length];
  }

  /** The nodes of the layout as last seen. */
  public List<Node> nodes() {
    return table.nodes;
  }

  /** Every node that there has been. */
  public List<Node> known() {
    return known;
  }

  /** The primary that a redirect names. A MOVED holds for the slot until the next layout. */
  public Node follow(Redirect redirect, Endpoint named) {
    Node node = node(named, false, known, dials);
    if (redirect.kind() == Redirect.Kind.MOVED) {
      // A race that loses this costs one more redirect.
      table.primaries[redirect.slot()] = node;
      refreshSoon();
    }
    return node;
  }

  public void refreshSoon() {
    if (refreshWanted.availablePermits() == 0) {
      refreshWanted.release();
    }
  }

  @Override
  public void close() {
    refresher.interrupt();
  }

  private void follow() {
    try (discovery) {
      while (true) {
        Thread.sleep(LEAST_GAP_MILLIS);
        var _ = refreshWanted.tryAcquire(REFRESH_MILLIS, TimeUnit.MILLISECONDS);
        refresh();
      }
    } catch (InterruptedException closed) {
      // The load is over.
    }
  }

  private void refresh() {
    try {
      Layout layout = discovery.current();
      if (!layout.equals(table.layout)) {
        table = tableOf(layout, known, dials);
      }
    } catch (RunException nobodyKnowsJustNow) {
      // The load shows the consequences.
    }
  }

  private static Table tableOf(Layout layout, List<Node> known, UnaryOperator<Endpoint> dials) {
    Node[] primaries = new Node[Slots.COUNT];
    Node[][] replicas = new Node[Slots.COUNT][];
    // Any node will say that a slot has no owner.
    Arrays.fill(primaries, node(layout.primaries().getFirst(), false, known, dials));
    Arrays.fill(replicas, new Node[0]);
    List<Node> nodes = new ArrayList<>();
    for (Layout.Shard shard : layout.shards()) {
      Node primary = node(shard.primary(), false, known, dials);
      Node[] followers =
          shard.replicas().stream()
              .map(each -> node(each, true, known, dials))
              .toArray(Node[]::new);
      nodes.add(primary);
      nodes.addAll(List.of(followers));
      for (Layout.SlotRange range : shard.slots()) {
        Arrays.fill(primaries, range.first(), range.last() + 1, primary);
        Arrays.fill(replicas, range.first(), range.last() + 1, followers);
      }
    }
    return new Table(layout, primaries, replicas, List.copyOf(nodes));
  }

  private static synchronized Node node(
      Endpoint endpoint, boolean replica, List<Node> known, UnaryOperator<Endpoint> dials) {
    for (Node node : known) {
      if (node.replica == replica && node.endpoint.address().equals(endpoint.address())) {
        return node;
      }
    }
    Node node = new Node(known.size(), endpoint, dials.apply(endpoint), replica);
    known.add(node);
    return node;
  }
}

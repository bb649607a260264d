package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Polling;
import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.target.Topology;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Layout;
import io.redquake.harness.topology.Seeds;
import io.redquake.harness.topology.Slots;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Moves a shard's fullest slots to the next shard, key by key as {@code redis-cli} does, and then
 * back. The moves are spread over its length.
 */
record Reshard(int slots, Duration length) implements Fault {
  private static final int KEYS_PER_MIGRATE = 10;
  private static final int MIGRATE_LIMIT_MILLIS = 30_000;
  private static final Duration AGREEMENT_LIMIT = Duration.ofSeconds(30);
  private static final Duration ASKING_LIMIT = Duration.ofSeconds(2);

  private record Node(Endpoint endpoint, Session session, String id) implements AutoCloseable {
    static Node open(Endpoint endpoint) {
      Session session = SocketSession.open(endpoint, Stage.REPLY_LIMIT);
      return new Node(endpoint, session, session.call("CLUSTER", "MYID").text());
    }

    long redirects() {
      Info errors = Info.of(session, "errorstats");
      return Stream.of("errorstat_MOVED", "errorstat_ASK")
          .map(field -> errors.text(field).replaceFirst("count=([0-9]+).*", "$1"))
          .mapToLong(count -> count.isEmpty() ? 0 : Long.parseLong(count))
          .sum();
    }

    long epoch(String field) {
      return Info.parse(session.call("CLUSTER", "INFO").text()).number(field);
    }

    @Override
    public void close() {
      session.close();
    }
  }

  static Fault read(Settings settings) {
    return new Reshard(
        settings.get("slots", Type.integer(1, Slots.COUNT), 100),
        settings.get("for", Type.DURATION, Duration.ZERO));
  }

  @Override
  public String description() {
    return Show.count(slots) + " slots move to another shard and back" + Words.lasting(length);
  }

  @Override
  public boolean needsPrimary() {
    return true;
  }

  @Override
  public Optional<String> refusal(TargetSpec target) {
    Topology topology = target.topology();
    boolean cannot =
        target.ours() ? topology.shards() < 2 : topology.kind() == Topology.Kind.SENTINEL;
    return cannot ? Optional.of("needs a cluster of two shards or more") : Optional.empty();
  }

  @Override
  public void prepare(Stage stage, Layout.Shard shard) {
    if (stage.nodes.layout().shards().size() < 2) {
      throw new RunException("The target is not a cluster of two shards or more");
    }
  }

  @Override
  public void run(Episode episode) {
    // Nodes that take over slots at the same time can get the same epoch, and then drop keys.
    synchronized (episode.stage.resharding) {
      episode.connect().close();
      List<Layout.Shard> shards = episode.layout().shards();
      Layout.Shard next = shards.get((shards.indexOf(episode.shard()) + 1) % shards.size());
      try (Node from = Node.open(episode.node());
          Node to = Node.open(next.primary())) {
        thereAndBack(episode, from, to);
      }
      boolean agreed = Polling.eventually(AGREEMENT_LIMIT, () -> allSeeSlotsAtHome(episode));
      episode.healing(
          agreed, agreed ? "every primary sees them back" : "not every primary sees them back");
    }
  }

  private void thereAndBack(Episode episode, Node from, Node to) {
    List<Integer> chosen = fullest(from.session(), episode.homeSlots());
    Duration step = length.dividedBy(2L * Math.max(1, chosen.size()));
    long redirectsBefore = from.redirects();
    episode.begin();
    episode.expectHealing();
    int moved = 0;
    long keys = 0;
    try {
      while (moved < chosen.size() && episode.holdUntil(step.multipliedBy(moved))) {
        keys += move(chosen.get(moved++), from, to);
      }
    } finally {
      episode.effect(
          keys > 0,
          "moved %s slots with %s keys to %s"
              .formatted(Show.count(moved), Show.count(keys), to.endpoint()));
    }
    for (int back = 0; back < moved; back++) {
      var _ = episode.holdUntil(step.multipliedBy(moved + back));
      var _ = move(chosen.get(back), to, from);
    }
    episode.end();
    // Slots whose keys come and go, as locks do, can be busy and still be empty when they move.
    long redirects = from.redirects() - redirectsBefore;
    episode.effect(redirects > 0, "their home redirected " + Show.count(redirects) + " commands");
  }

  /** A primary that another fault keeps from answering has no say. */
  private static boolean allSeeSlotsAtHome(Episode episode) {
    return episode.layout().primaries().stream()
        .allMatch(primary -> {
          try {
            return Discovery.of(new Seeds.Cluster(List.of(primary)), ASKING_LIMIT).shards().stream()
                .anyMatch(shard -> shard.slots().equals(episode.homeSlots()));
          } catch (RunException _) {
            return episode.overlaps();
          }
        });
  }

  /** A shard keeps its first slot: without any it would become a replica. */
  private List<Integer> fullest(Session session, List<Layout.SlotRange> ranges) {
    int[] owned =
        ranges.stream()
            .flatMapToInt(range -> IntStream.rangeClosed(range.first(), range.last()))
            .skip(1)
            .toArray();
    long[] keys = new long[Slots.COUNT];
    session.pipeline(
        owned.length,
        (out, i) -> out.command("CLUSTER", "COUNTKEYSINSLOT", owned[(int) i]),
        (reply, i) -> keys[owned[(int) i]] = reply.longOr(0));
    return IntStream.of(owned)
        .boxed()
        .sorted(Comparator.comparingLong(slot -> -keys[slot]))
        .limit(slots)
        .toList();
  }

  /** Returns how many keys it moved. The other nodes learn of the new owner by gossip. */
  private static long move(int slot, Node from, Node to) {
    // The new owner's claim wins only if its epoch is chosen in knowledge of the old owner's.
    long epoch = from.epoch("cluster_my_epoch");
    if (!Polling.eventually(AGREEMENT_LIMIT, () -> to.epoch("cluster_current_epoch") >= epoch)) {
      throw new RunException(to.endpoint() + " does not hear from " + from.endpoint());
    }
    to.session().call("CLUSTER", "SETSLOT", slot, "IMPORTING", from.id());
    from.session().call("CLUSTER", "SETSLOT", slot, "MIGRATING", to.id());
    long moved = 0;
    for (List<byte[]> keys = someKeys(from, slot); !keys.isEmpty(); keys = someKeys(from, slot)) {
      from.session().call(migrate(to.endpoint(), keys));
      moved += keys.size();
    }
    to.session().call("CLUSTER", "SETSLOT", slot, "NODE", to.id());
    from.session().call("CLUSTER", "SETSLOT", slot, "NODE", to.id());
    return moved;
  }

  private static List<byte[]> someKeys(Node node, int slot) {
    ReplyReader reply = node.session().call("CLUSTER", "GETKEYSINSLOT", slot, KEYS_PER_MIGRATE);
    return IntStream.range(0, reply.elements()).mapToObj(_ -> reply.next().copyContent()).toList();
  }

  private static Object[] migrate(Endpoint to, List<byte[]> keys) {
    Endpoint.Tcp address = (Endpoint.Tcp) to.address();
    List<Object> command =
        new ArrayList<>(
            List.of("MIGRATE", address.host(), address.port(), "", 0, MIGRATE_LIMIT_MILLIS));
    String password = to.login().password();
    if (password != null) {
      command.addAll(
          List.of("AUTH2", Optional.ofNullable(to.login().user()).orElse("default"), password));
    }
    command.add("KEYS");
    command.addAll(keys);
    return command.toArray();
  }
}

package io.redquake.harness.topology;

import io.redquake.harness.client.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which node serves what, at one moment.
 *
 * @param shards in the order of their lowest slots; outside a cluster, one that has every slot
 */
public record Layout(List<Shard> shards) {

  /** Slots from {@code first} to {@code last}, both included. */
  public record SlotRange(int first, int last) {
    public static final SlotRange ALL = new SlotRange(0, Slots.COUNT - 1);
  }

  public record Shard(Endpoint primary, List<Endpoint> replicas, List<SlotRange> slots) {}

  static Layout of(Endpoint primary, List<Endpoint> replicas) {
    return new Layout(List.of(new Shard(primary, replicas, List.of(SlotRange.ALL))));
  }

  public List<Endpoint> primaries() {
    return shards.stream().map(Shard::primary).toList();
  }

  /** Empty if no node serves that slot. */
  public Optional<Shard> shardOf(int slot) {
    return shards.stream()
        .filter(
            shard -> shard.slots().stream().anyMatch(r -> r.first() <= slot && slot <= r.last()))
        .findFirst();
  }

  /** Primaries and replicas. */
  public List<Endpoint> nodes() {
    return shards.stream()
        .flatMap(shard -> Stream.concat(Stream.of(shard.primary()), shard.replicas().stream()))
        .toList();
  }
}

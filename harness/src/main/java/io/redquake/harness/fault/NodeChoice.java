package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.target.Topology;
import io.redquake.harness.topology.Layout;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The nodes that a fault is for, by the roles that they have when it is due. Left open, it is every
 * node for a fault of the network, and the first shard's primary for any other.
 *
 * @param shard from 1, in the order of the slots
 */
record NodeChoice(Optional<Role> role, Optional<Integer> shard) {
  enum Role {
    PRIMARY,
    REPLICA
  }

  static NodeChoice read(Settings settings) {
    return new NodeChoice(
        settings.find("node", Type.choice(Role.class)),
        settings.find("shard", Type.integer(1, 1_000)));
  }

  boolean isOpen() {
    return role.isEmpty() && shard.isEmpty();
  }

  boolean isReplica() {
    return role.equals(Optional.of(Role.REPLICA));
  }

  /** Of somebody's servers, only {@link #node} can tell. */
  Optional<String> refusal(TargetSpec target) {
    Topology topology = target.topology();
    if (target.ours() && shard.orElse(1) > topology.shards()) {
      return Optional.of(
          "is for shard " + shard.orElse(1) + ", but the target has only " + topology.shards());
    }
    return isReplica() ? withoutReplicas(target) : Optional.empty();
  }

  static Optional<String> withoutReplicas(TargetSpec target) {
    return target.ours() && target.topology().replicas() == 0
        ? Optional.of("needs a target with replicas: set 'topology' and 'replicas'")
        : Optional.empty();
  }

  Layout.Shard shard(Layout layout) {
    if (shard.orElse(1) > layout.shards().size()) {
      throw new RunException("The target has no shard " + shard.orElse(1));
    }
    return layout.shards().get(shard.orElse(1) - 1);
  }

  /** The one node of a fault that takes one. */
  Endpoint node(Layout layout) {
    return isReplica() ? replicaOf(shard(layout)) : shard(layout).primary();
  }

  static Endpoint replicaOf(Layout.Shard shard) {
    if (shard.replicas().isEmpty()) {
      throw new RunException("The primary at " + shard.primary() + " has no replica");
    }
    return shard.replicas().getFirst();
  }

  /** All the nodes of a fault that takes many. */
  List<Endpoint.Address> nodes(Layout layout) {
    Layout chosen = shard.isEmpty() ? layout : new Layout(List.of(shard(layout)));
    Stream<Endpoint> nodes = chosen.nodes().stream();
    return nodes
        .filter(node -> role.isEmpty() || chosen.primaries().contains(node) != isReplica())
        .map(Endpoint::address)
        .toList();
  }

  /** Such as {@code ", on a replica of shard 2"}, or empty. */
  String description() {
    String ofShard = shard.map(number -> "shard " + number).orElse("");
    String ofRole = role.isEmpty() ? "" : isReplica() ? "a replica" : "the primary";
    return isOpen()
        ? ""
        : ", on " + ofRole + (role.isPresent() && shard.isPresent() ? " of " : "") + ofShard;
  }
}

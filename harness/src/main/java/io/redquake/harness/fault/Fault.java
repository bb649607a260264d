package io.redquake.harness.fault;

import io.redquake.harness.target.TargetSpec;
import io.redquake.harness.topology.Layout;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.Optional;

/** One fault of a scenario. It keeps no state: each time it happens is an {@link Episode}. */
interface Fault {
  /** How long it is held, or zero if it takes as long as its work does. */
  Duration length();

  /** What it does, in a few words. */
  String description();

  /** Why this target cannot take it, beyond what its {@link FaultKind.Reach} says. */
  default Optional<String> refusal(TargetSpec target) {
    return Optional.empty();
  }

  /** Whether it needs --allow-disruption even if the target is Redquake's own. */
  default boolean disturbsOthers() {
    return false;
  }

  /** Whether it makes no sense on a replica, as when it writes. */
  default boolean needsPrimary() {
    return false;
  }

  /** Whether the proxy must know commands apart. */
  default boolean namesCommands() {
    return false;
  }

  /**
   * Before the load: builds data, and makes sure that the server has the commands.
   *
   * @param keys the prefix of this fault's keys
   * @param episodes how often it will happen
   */
  default void prepare(Session session, String keys, int episodes) {}

  /** Before the load: whatever else is too slow to do when it is due. */
  default void prepare(Stage stage, Layout.Shard shard) {}

  /** Begins the fault, looks for its effect, and heals it, also when an exception leaves. */
  void run(Episode episode);
}

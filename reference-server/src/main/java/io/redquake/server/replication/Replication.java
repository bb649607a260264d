package io.redquake.server.replication;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.ALLOW_BUSY;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_ASYNC_LOADING;
import static io.redquake.server.dispatch.Flags.NO_MULTI;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.persist.Persistence;
import io.redquake.server.replication.PrimaryConnection.Introduction;
import io.redquake.server.replication.PrimaryConnection.Position;
import io.redquake.server.replication.ReplicationSettings.Address;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The server's role: REPLICAOF, and what that role refuses. */
public final class Replication {
  private final Server server;
  private final Persistence persistence;
  private final ReplicationSettings settings;
  private final Replicas replicas;
  private final Waits waits;
  private final RoleReport report;

  /** Null on a primary. */
  private @Nullable Follower follower;

  private long upMillis;

  private Replication(Server server, Persistence persistence) {
    this.server = server;
    this.persistence = persistence;
    settings = new ReplicationSettings(server.config());
    replicas = new Replicas(server, settings, persistence, this::onAcknowledgement);
    waits = new Waits(server, replicas);
    report = new RoleReport(this, settings, replicas);
  }

  public static void register(Server server, Persistence persistence) {
    Replication replication = new Replication(server, persistence);
    replication.addCommands();
    replication.addHooks();
  }

  private void addCommands() {
    CommandTable.Family family = server.commands().family("server");
    int administrative = ADMIN | NO_SCRIPT | NO_ASYNC_LOADING;
    family.add("replicaof", 3, administrative | STALE, this::replicaOf);
    family.add("slaveof", 3, administrative | STALE, this::replicaOf);
    family.add("sync", 1, administrative | NO_MULTI, call -> sync(call, false));
    family.add("psync", -3, administrative | NO_MULTI, call -> sync(call, true));
    family.add(
        "replconf", -1, ADMIN | NO_SCRIPT | LOADING | STALE | ALLOW_BUSY, replicas::configure);
    family.add("role", 1, NO_SCRIPT | LOADING | STALE | FAST, report::role);
    server.commands().family("generic").add("wait", 3, 0, waits::waitForReplicas);
  }

  private void addHooks() {
    for (Setting<?> setting :
        List.of(
            settings.readOnly,
            settings.servesStaleData,
            settings.minReplicas,
            settings.maxLagSeconds)) {
      setting.onChange(this::updateRefusals);
    }
    server.info().add("Replication", report::describe);
    server.info().add("Stats", fields -> fields.add("sync_full", replicas.fullSyncs()));
    server.lifecycle().onStart(this::everySecond);
    server.lifecycle().onClose(this::stopFollowing);
  }

  private void everySecond() {
    server.loop().timers().schedule(1_000, this::everySecond);
    replicas.everySecond();
    // After a divergence, each new attempt would cost the primary a full sync and end the same way.
    if (follower == null || (follower.state() == Follower.State.CONNECT && !hasDiverged())) {
      settings.primary.get().ifPresent(this::follow);
    } else {
      follower.acknowledge();
    }
    updateRefusals();
  }

  private void onAcknowledgement() {
    waits.releaseSatisfied();
    if (settings.minReplicas.get() > 0) {
      updateRefusals();
    }
  }

  private boolean hasDiverged() {
    return follower != null && follower.hasDiverged();
  }

  @Nullable Follower follower() {
    return follower;
  }

  /** When the link to the primary was last seen up, or 0. */
  long upMillis() {
    return upMillis;
  }

  boolean isLinkUp() {
    return follower != null && follower.state() == Follower.State.CONNECTED;
  }

  private void updateRefusals() {
    boolean following = follower != null;
    upMillis = isLinkUp() ? System.currentTimeMillis() : upMillis;
    String ofWrites = null;
    if (following && settings.readOnly.get()) {
      ofWrites = "READONLY You can't write against a read only replica.";
    } else if (!following
        && settings.countsReplicas()
        && replicas.countGood() < settings.minReplicas.get()) {
      ofWrites = "NOREPLICAS Not enough good replicas to write.";
    }
    String ofStaleData =
        following && !isLinkUp() && !settings.servesStaleData.get()
            ? "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
            : null;
    server.dispatcher().admission().setRoleRefusals(ofWrites, ofStaleData);
    server.keyspace().setFollowing(following, settings.readOnly.get());
  }

  private void sync(Call call, boolean knowsOffsets) {
    if (follower != null && !isLinkUp()) {
      throw new CommandException("NOMASTERLINK Can't SYNC while not connected with my master");
    }
    replicas.sync(call, knowsOffsets);
  }

  private void replicaOf(Call call) {
    if (call.client().role() != Client.Role.NORMAL) {
      throw new CommandException("ERR Command is not valid when client is a replica.");
    }
    Optional<Address> primary =
        call.is(1, "no") && call.is(2, "one")
            ? Optional.empty()
            : Optional.of(
                new Address(
                    call.text(1), (int) call.longBetween(2, 0, 65535, "ERR Invalid master port")));
    if (primary.isPresent() && primary.equals(settings.primary.get()) && !hasDiverged()) {
      call.reply().status("OK Already connected to specified master");
      return;
    }
    settings.primary.set(primary);
    if (primary.isPresent()) {
      releaseBlockedClients();
      follow(primary.get());
    } else {
      stopFollowing();
      follower = null;
    }
    server.log().notice(primary.map(at -> "Now a replica of " + at).orElse("Now a primary"));
    updateRefusals();
    call.reply().ok();
  }

  /** They would be served by writes of this server's own. */
  private void releaseBlockedClients() {
    for (Client client : server.clients().all()) {
      Client.Blocker blocker = client.blocker();
      if (blocker != null) {
        blocker.interrupt(
            "UNBLOCKED force unblock from blocking operation, instance state changed (master ->"
                + " replica?)");
      }
    }
  }

  private void follow(Address primary) {
    stopFollowing();
    int announced = settings.announcedPort.get();
    follower =
        new Follower(
            server, persistence, position(), replicas::restartHistory, this::updateRefusals);
    follower.start(
        new Introduction(
            primary,
            1_000 * settings.timeoutSeconds.get(),
            settings.user.get(),
            settings.password.get(),
            settings.announcedHost.get(),
            announced != 0 ? announced : server.network().settings().port.get()));
  }

  private void stopFollowing() {
    if (follower != null) {
      follower.stop();
    }
  }

  Position position() {
    return follower != null
        ? follower.position()
        : new Position(replicas.historyId(), replicas.offset());
  }
}

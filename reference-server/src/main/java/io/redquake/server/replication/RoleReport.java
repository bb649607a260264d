package io.redquake.server.replication;

import io.redquake.server.command.InfoSections;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.replication.ReplicationSettings.Address;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How ROLE and INFO show the server's role. */
final class RoleReport {
  private final Replication replication;
  private final ReplicationSettings settings;
  private final Replicas replicas;

  RoleReport(Replication replication, ReplicationSettings settings, Replicas replicas) {
    this.replication = replication;
    this.settings = settings;
    this.replicas = replicas;
  }

  void role(Call call) {
    Follower follower = replication.follower();
    Reply reply = call.reply();
    Optional<Address> primary = settings.primary.get();
    if (follower != null && primary.isPresent()) {
      reply.array(5);
      reply.bulk("slave");
      reply.bulk(primary.get().host());
      reply.integer(primary.get().port());
      reply.bulk(follower.state().name().toLowerCase(Locale.ROOT));
      reply.integer(replication.isLinkUp() ? replication.position().offset() : -1);
      return;
    }
    List<Replica> online =
        replicas.attached().stream().filter(each -> each.state == Replica.State.ONLINE).toList();
    reply.array(3);
    reply.bulk("master");
    reply.integer(replicas.offset());
    reply.array(online.size());
    for (Replica replica : online) {
      reply.array(3);
      reply.bulk(replica.host);
      reply.bulk(replica.port);
      reply.bulk(Math.max(0, replica.acknowledgedOffset));
    }
  }

  void describe(InfoSections.Fields fields) {
    Follower follower = replication.follower();
    fields.add("role", follower == null ? "master" : "slave");
    Optional<Address> primary = settings.primary.get();
    if (follower != null && primary.isPresent()) {
      describeLink(fields, follower, primary.get());
    }
    List<Replica> attached = replicas.attached();
    fields.add("connected_slaves", attached.size());
    if (settings.countsReplicas()) {
      fields.add("min_slaves_good_slaves", replicas.countGood());
    }
    for (int i = 0; i < attached.size(); i++) {
      fields.add("slave" + i, describe(attached.get(i)));
    }
    fields
        .add("master_failover_state", "no-failover")
        .add("master_replid", replication.position().historyId())
        .add("master_repl_offset", replication.position().offset())
        .add("repl_backlog_active", false);
  }

  private void describeLink(InfoSections.Fields fields, Follower link, Address primary) {
    long now = System.currentTimeMillis();
    fields
        .add("master_host", primary.host())
        .add("master_port", primary.port())
        .add("master_link_status", replication.isLinkUp() ? "up" : "down")
        .add(
            "master_last_io_seconds_ago",
            replication.isLinkUp() ? (now - link.heardMillis()) / 1_000 : -1)
        .add("master_sync_in_progress", link.state() == Follower.State.SYNC)
        .add("slave_repl_offset", link.position().offset());
    if (!replication.isLinkUp()) {
      long upMillis = replication.upMillis();
      fields.add("master_link_down_since_seconds", upMillis == 0 ? -1 : (now - upMillis) / 1_000);
    }
    fields
        .add("slave_priority", settings.priority.get())
        .add("slave_read_only", settings.readOnly.get())
        .add("replica_announced", true);
  }

  private static String describe(Replica replica) {
    String state =
        switch (replica.state) {
          case ONLINE -> "online";
          case RECEIVING_DUMP -> "send_bulk";
          default -> "wait_bgsave";
        };
    return "ip=%s,port=%s,state=%s,offset=%s,lag=%s"
        .formatted(
            replica.host,
            replica.port,
            state,
            Math.max(0, replica.acknowledgedOffset),
            replica.lagSeconds());
  }
}

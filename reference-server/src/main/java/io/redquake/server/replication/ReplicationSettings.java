package io.redquake.server.replication;

import io.redquake.server.config.Config;
import io.redquake.server.config.ConfigException;
import io.redquake.server.config.Setting;
import java.util.Optional;

/** The settings of replication, with Redis 7.2's defaults. */
final class ReplicationSettings {
  record Address(String host, int port) {
    @Override
    public String toString() {
      return host + " " + port;
    }
  }

  final Setting<Optional<Address>> primary;
  final Setting<String> user;
  final Setting<String> password;
  final Setting<Boolean> readOnly;
  final Setting<Boolean> servesStaleData;
  final Setting<Integer> priority;
  final Setting<String> announcedHost;
  final Setting<Integer> announcedPort;
  final Setting<Integer> timeoutSeconds;
  final Setting<Integer> pingSeconds;
  final Setting<Integer> minReplicas;
  final Setting<Integer> maxLagSeconds;

  ReplicationSettings(Config config) {
    int most = Integer.MAX_VALUE;
    primary =
        config
            .custom(
                "replicaof",
                Optional.<Address>empty(),
                ReplicationSettings::parseAddress,
                address -> address.map(Address::toString).orElse(""))
            .alias("slaveof")
            .manyWords()
            .immutable();
    user = config.text("masteruser", "").sensitive();
    password = config.text("masterauth", "").sensitive();
    readOnly = config.bool("replica-read-only", true).alias("slave-read-only");
    servesStaleData = config.bool("replica-serve-stale-data", true).alias("slave-serve-stale-data");
    priority = config.integer("replica-priority", 100, 0, most).alias("slave-priority");
    announcedHost = config.text("replica-announce-ip", "").alias("slave-announce-ip");
    announcedPort =
        config.integer("replica-announce-port", 0, 0, 65535).alias("slave-announce-port");
    timeoutSeconds = config.integer("repl-timeout", 60, 1, most / 1_000);
    pingSeconds =
        config.integer("repl-ping-replica-period", 10, 1, most).alias("repl-ping-slave-period");
    minReplicas = config.integer("min-replicas-to-write", 0, 0, most).alias("min-slaves-to-write");
    maxLagSeconds = config.integer("min-replicas-max-lag", 10, 0, most).alias("min-slaves-max-lag");
  }

  /** Whether writes need a number of replicas. */
  boolean countsReplicas() {
    return minReplicas.get() > 0 && maxLagSeconds.get() > 0;
  }

  private static Optional<Address> parseAddress(String text) {
    if (text.isEmpty() || text.equalsIgnoreCase("no one")) {
      return Optional.empty();
    }
    String[] words = text.split(" ", -1);
    if (words.length != 2
        || !words[1].matches("[0-9]{1,5}")
        || Integer.parseInt(words[1]) > 65535) {
      throw new ConfigException("expected a host and a port, or 'no one'");
    }
    return Optional.of(new Address(words[0], Integer.parseInt(words[1])));
  }
}

package io.redquake.server.config;

import java.util.ArrayList;
import java.util.List;

/**
 * Settings of Redis for what this server lacks or leaves to the JVM, so that a real redis.conf
 * loads. Those that would change who can connect, or where the data lives, are refused.
 */
public final class ForeignSettings {
  /** Names, with Redis's default after the equals sign. They are kept and have no effect. */
  private static final String WITHOUT_EFFECT =
      """
      lazyfree-lazy-eviction=no;lazyfree-lazy-expire=no;lazyfree-lazy-server-del=no
      lazyfree-lazy-user-del=no;lazyfree-lazy-user-flush=no;maxmemory-eviction-tenacity=10
      daemonize=no;supervised=no;always-show-logo=no;set-proc-title=yes;locale-collate=
      proc-title-template={title} {listen-addr} {server-mode};syslog-enabled=no;syslog-ident=redis
      syslog-facility=local0;crash-log-enabled=yes;crash-memcheck-enabled=yes;oom-score-adj=no
      oom-score-adj-values=0 200 800;disable-thp=yes;jemalloc-bg-thread=yes;activedefrag=no
      activerehashing=yes;dynamic-hz=yes;latency-tracking=yes;acllog-max-len=128
      latency-tracking-info-percentiles=50 99 99.9;acl-pubsub-default=resetchannels
      enable-module-command=no;tracking-table-max-keys=1000000;hll-sparse-max-bytes=3000
      stream-node-max-bytes=4096;stream-node-max-entries=100;rdb-del-sync-files=no
      aof-rewrite-incremental-fsync=yes;rdb-save-incremental-fsync=yes;aof-timestamp-enabled=no
      sanitize-dump-payload=no;replica-lazy-flush=no;slave-lazy-flush=no
      replica-ignore-maxmemory=yes;slave-ignore-maxmemory=yes;replica-announced=yes
      active-defrag-cycle-min=1;active-defrag-cycle-max=25;active-defrag-ignore-bytes=104857600
      active-defrag-threshold-lower=10;active-defrag-threshold-upper=100;ignore-warnings=
      active-defrag-max-scan-fields=1000;server_cpulist=;bio_cpulist=;bgsave_cpulist=
      aof_rewrite_cpulist=;shutdown-timeout=10;cluster-config-file=nodes.conf
      repl-diskless-sync=yes;repl-diskless-sync-delay=5;repl-diskless-sync-max-replicas=0
      repl-diskless-load=disabled;repl-disable-tcp-nodelay=no
      repl-backlog-size=1048576;repl-backlog-ttl=3600;cluster-node-timeout=15000
      """;

  private static final String FIXED = "cluster-enabled=no;tls-port=0;aclfile=";

  private ForeignSettings() {}

  /** Call it last, as it leaves out what a feature has declared. Returns those without effect. */
  public static List<Setting<?>> register(Config config) {
    List<Setting<?>> withoutEffect = new ArrayList<>();
    for (String pair : WITHOUT_EFFECT.strip().replace('\n', ';').split(";", -1)) {
      String[] parts = pair.split("=", 2);
      if (config.find(parts[0]) != null) {
        continue;
      }
      if (parts[0].startsWith("lazyfree")) {
        config.bool(parts[0], false);
      } else {
        withoutEffect.add(config.text(parts[0], parts[1]).manyWords());
      }
    }
    for (String pair : FIXED.split(";", -1)) {
      String[] parts = pair.split("=", 2);
      config
          .custom(parts[0], parts[1], text -> only(parts[1], text), text -> text)
          .manyWords()
          .immutable();
    }
    return withoutEffect;
  }

  private static String only(String supported, String text) {
    if (!text.equalsIgnoreCase(supported)) {
      throw new ConfigException("this server has no cluster mode, TLS or ACL rules");
    }
    return supported;
  }
}

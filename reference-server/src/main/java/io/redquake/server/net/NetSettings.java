package io.redquake.server.net;

import io.redquake.server.config.Config;
import io.redquake.server.config.Setting;

/** The settings of listening and of connections. */
public final class NetSettings {
  static final String DEFAULT_BIND = "127.0.0.1 -::1";

  public final Setting<Integer> port;
  public final Setting<Long> maxBulkBytes;
  public final Setting<Integer> maxClients;
  public final Setting<Integer> ioThreads;
  final Setting<Boolean> ioThreadsDoReads;
  final Setting<Boolean> ioUring;
  final Setting<String> bind;
  final Setting<String> unixSocket;
  final Setting<String> unixSocketPermissions;
  final Setting<Integer> backlog;
  final Setting<Boolean> protectedMode;
  final Setting<Integer> idleTimeoutSeconds;
  final Setting<Integer> keepAliveSeconds;
  final Setting<Long> maxQueryBytes;
  final Setting<Long> maxClientBytes;
  final Setting<OutputLimits> outputLimits;

  NetSettings(Config config) {
    port = config.integer("port", 6379, 0, 65_535).immutable();
    bind = config.text("bind", DEFAULT_BIND).manyWords().immutable();
    unixSocket = config.text("unixsocket", "").immutable();
    unixSocketPermissions = config.text("unixsocketperm", "0").immutable();
    backlog = config.integer("tcp-backlog", 511, 0, Integer.MAX_VALUE).immutable();
    protectedMode = config.bool("protected-mode", true);
    maxClients = config.integer("maxclients", 10_000, 1, Integer.MAX_VALUE);
    idleTimeoutSeconds = config.integer("timeout", 0, 0, Integer.MAX_VALUE);
    keepAliveSeconds = config.integer("tcp-keepalive", 300, 0, Integer.MAX_VALUE);
    maxBulkBytes = config.memory("proto-max-bulk-len", 512 << 20, 1 << 20, Long.MAX_VALUE);
    maxQueryBytes = config.memory("client-query-buffer-limit", 1 << 30, 1 << 20, Long.MAX_VALUE);
    maxClientBytes = config.memory("maxmemory-clients", 0, 0, Long.MAX_VALUE);
    ioThreads = config.integer("io-threads", 1, 1, 128).immutable();
    ioThreadsDoReads = config.bool("io-threads-do-reads", false).immutable();
    ioUring = config.bool("io-uring", true).immutable();
    outputLimits =
        config
            .custom(
                "client-output-buffer-limit",
                OutputLimits.DEFAULT,
                this::withOutputLimits,
                OutputLimits::text)
            .manyWords();
  }

  private OutputLimits withOutputLimits(String changes) {
    return outputLimits.get().with(changes);
  }
}

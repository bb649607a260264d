package io.redquake.harness.driver;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.ClientOptions.DisconnectedBehavior;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Tls;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.topology.Seeds;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Lettuce's asynchronous connections. The defaults are Lettuce's own, under which it reconnects and
 * sends unanswered commands again.
 */
record LettuceDriver(
    boolean autoReconnect,
    Optional<Duration> reconnectDelay,
    DisconnectedBehavior whileDisconnected,
    Duration connectTimeout,
    Duration commandTimeout,
    Optional<Duration> topologyRefresh)
    implements Driver {
  /** These would print a stack trace for every broken connection. A logger is only weakly held. */
  private static final List<Logger> SILENCED =
      List.of(Logger.getLogger("io.lettuce"), Logger.getLogger("io.netty.bootstrap"));

  static Driver read(Settings driver) {
    return new LettuceDriver(
        driver.get("auto-reconnect", Type.FLAG, true),
        driver.find("reconnect-delay", LibraryClients.TIME_LIMIT),
        driver.get(
            "while-disconnected",
            Type.choice(DisconnectedBehavior.class),
            DisconnectedBehavior.DEFAULT),
        driver.get("connect-timeout", LibraryClients.TIME_LIMIT, Duration.ofSeconds(10)),
        driver.get("command-timeout", LibraryClients.TIME_LIMIT, Duration.ofSeconds(60)),
        driver.find("topology-refresh", LibraryClients.TIME_LIMIT));
  }

  @Override
  public String name() {
    return "lettuce";
  }

  @Override
  public boolean routesItself() {
    return true;
  }

  @Override
  public Clients start(Nodes nodes, LoadPlan plan, Consumer<Fact> notes) {
    SILENCED.forEach(logger -> logger.setLevel(Level.OFF));
    ClientResources resources = resources(nodes);
    ClientOptions options = options(nodes.primary().login());
    if (nodes.seeds() instanceof Seeds.Cluster seeds) {
      RedisClusterClient client =
          RedisClusterClient.create(resources, seeds.nodes().stream().map(this::uri).toList());
      client.setOptions(clusterOptions(options));
      return new LettuceClients(client, resources, autoReconnect, notes).onCluster(client);
    }
    RedisURI uri =
        nodes.seeds() instanceof Seeds.Sentinel group ? uri(group) : uri(nodes.dialPrimary());
    RedisClient client = RedisClient.create(resources);
    client.setOptions(options);
    return new LettuceClients(client, resources, autoReconnect, notes).onOneServer(client, uri);
  }

  private ClusterClientOptions clusterOptions(ClientOptions options) {
    var refresh = ClusterTopologyRefreshOptions.builder();
    topologyRefresh.ifPresent(refresh::enablePeriodicRefresh);
    return ClusterClientOptions.builder(options).topologyRefreshOptions(refresh.build()).build();
  }

  private ClientOptions options(Endpoint.Login login) {
    return ClientOptions.builder()
        .autoReconnect(autoReconnect)
        .disconnectedBehavior(whileDisconnected)
        .protocolVersion(login.resp3() ? ProtocolVersion.RESP3 : ProtocolVersion.RESP2)
        .socketOptions(SocketOptions.builder().connectTimeout(connectTimeout).build())
        .timeoutOptions(TimeoutOptions.enabled(commandTimeout))
        .build();
  }

  private ClientResources resources(Nodes nodes) {
    ClientResources.Builder resources =
        ClientResources.builder().addressResolverGroup(DefaultAddressResolverGroup.INSTANCE);
    reconnectDelay.ifPresent(delay -> resources.reconnectDelay(Delay.constant(delay)));
    if (nodes.seeds() instanceof Seeds.Sentinel || nodes.seeds() instanceof Seeds.Cluster) {
      // Refuses now what the resolver would refuse at every connection.
      var _ = Nodes.tcp(nodes.dialPrimary());
      resources.socketAddressResolver(
          MappingSocketAddressResolver.create((HostAndPort node) -> {
            Endpoint.Tcp way = nodes.dial(node.getHostText(), node.getPort());
            return HostAndPort.of(way.host(), way.port());
          }));
    }
    Tls tls = nodes.dialPrimary().tls();
    if (tls != null) {
      // Lettuce would check the name that it dials, which may be the fault proxy's.
      resources.nettyCustomizer(
          new NettyCustomizer() {
            @Override
            public void afterChannelInitialized(Channel channel) {
              channel.pipeline().addFirst(tls.newHandler(channel.alloc()));
            }
          });
    }
    return resources.build();
  }

  private RedisURI uri(Seeds.Sentinel group) {
    RedisURI.Builder uri = RedisURI.builder().withSentinelMasterId(group.group());
    group.sentinels().forEach(sentinel -> uri.withSentinel(uri(sentinel)));
    return loggingIn(uri, group.nodeTemplate().login());
  }

  private RedisURI uri(Endpoint endpoint) {
    return loggingIn(
        switch (endpoint.address()) {
          case Endpoint.Tcp tcp -> RedisURI.Builder.redis(tcp.host(), tcp.port());
          case Endpoint.Unix unix -> RedisURI.Builder.socket(unix.path());
        },
        endpoint.login());
  }

  private RedisURI loggingIn(RedisURI.Builder uri, Endpoint.Login login) {
    if (login.password() != null && login.user() != null) {
      uri.withAuthentication(login.user(), login.password());
    } else if (login.password() != null) {
      uri.withPassword(login.password().toCharArray());
    }
    return uri.withDatabase(login.database()).withTimeout(commandTimeout).build();
  }
}

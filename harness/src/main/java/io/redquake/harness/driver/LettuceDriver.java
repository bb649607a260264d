package io.redquake.harness.driver;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.ClientOptions.DisconnectedBehavior;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Tls;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.Transport;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.Optional;

/**
 * Lettuce's asynchronous connections. The defaults are Lettuce's own, under which it reconnects and
 * sends unanswered commands again.
 */
record LettuceDriver(
    boolean autoReconnect,
    Optional<Duration> reconnectDelay,
    DisconnectedBehavior whileDisconnected,
    Duration connectTimeout,
    Duration commandTimeout)
    implements Driver {

  static Driver read(Settings driver) {
    Type<Duration> limit = Type.duration(Duration.ofMillis(1), Duration.ofHours(1));
    return new LettuceDriver(
        driver.get("auto-reconnect", Type.FLAG, true),
        driver.find("reconnect-delay", limit),
        driver.get(
            "while-disconnected",
            Type.choice(DisconnectedBehavior.class),
            DisconnectedBehavior.DEFAULT),
        driver.get("connect-timeout", limit, Duration.ofSeconds(10)),
        driver.get("command-timeout", limit, Duration.ofSeconds(60)));
  }

  @Override
  public String name() {
    return "lettuce";
  }

  @Override
  public Transport open(Endpoint endpoint, LoadPlan plan) {
    ClientResources.Builder resources =
        ClientResources.builder().addressResolverGroup(DefaultAddressResolverGroup.INSTANCE);
    reconnectDelay.ifPresent(delay -> resources.reconnectDelay(Delay.constant(delay)));
    Tls tls = endpoint.tls();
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
    RedisClient client = RedisClient.create(resources.build());
    client.setOptions(
        ClientOptions.builder()
            .autoReconnect(autoReconnect)
            .disconnectedBehavior(whileDisconnected)
            .protocolVersion(
                endpoint.login().resp3() ? ProtocolVersion.RESP3 : ProtocolVersion.RESP2)
            .socketOptions(SocketOptions.builder().connectTimeout(connectTimeout).build())
            .timeoutOptions(TimeoutOptions.enabled(commandTimeout))
            .build());
    return new LettuceTransport(client, uri(endpoint));
  }

  private RedisURI uri(Endpoint endpoint) {
    RedisURI.Builder uri =
        switch (endpoint.address()) {
          case Endpoint.Tcp tcp -> RedisURI.Builder.redis(tcp.host(), tcp.port());
          case Endpoint.Unix unix -> RedisURI.Builder.socket(unix.path());
        };
    Endpoint.Login login = endpoint.login();
    if (login.password() != null && login.user() != null) {
      uri.withAuthentication(login.user(), login.password());
    } else if (login.password() != null) {
      uri.withPassword(login.password().toCharArray());
    }
    return uri.withDatabase(login.database()).withTimeout(commandTimeout).build();
  }
}

package io.redquake.harness.driver;

import io.netty.handler.ssl.JdkSslContext;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Tls;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.Transport;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import redis.clients.jedis.ConnectionFactory;
import redis.clients.jedis.ConnectionPool;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Jedis with a connection pool. The timeouts default to Jedis's own. */
record JedisDriver(
    Optional<Integer> poolSize,
    Optional<Duration> poolWait,
    boolean testOnBorrow,
    Duration connectTimeout,
    Duration socketTimeout)
    implements Driver {

  static Driver read(Settings driver) {
    Type<Duration> limit = Type.duration(Duration.ofMillis(1), Duration.ofHours(1));
    return new JedisDriver(
        driver.find("pool-size", Type.integer(1, 100_000)),
        driver.find("pool-wait", limit),
        driver.get("test-on-borrow", Type.FLAG, false),
        driver.get("connect-timeout", limit, Duration.ofSeconds(2)),
        driver.get("socket-timeout", limit, Duration.ofSeconds(2)));
  }

  @Override
  public String name() {
    return "jedis";
  }

  @Override
  public Transport open(Endpoint endpoint, LoadPlan plan) {
    if (!(endpoint.address() instanceof Endpoint.Tcp address)) {
      throw new RunException("Jedis has no Unix sockets; use TCP, or another driver");
    }
    Endpoint.Login login = endpoint.login();
    var builder =
        DefaultJedisClientConfig.builder()
            .user(login.password() == null ? null : login.user())
            .password(login.password())
            .database(login.database())
            .connectionTimeoutMillis((int) connectTimeout.toMillis())
            .socketTimeoutMillis((int) socketTimeout.toMillis());
    JedisClientConfig client =
        (login.resp3() ? builder.resp3() : builder.serverDefaultProtocol()).build();
    JedisSocketFactory plain =
        new DefaultJedisSocketFactory(new HostAndPort(address.host(), address.port()), client);
    Tls tls = endpoint.tls();
    JedisSocketFactory sockets = tls == null ? plain : () -> secured(plain.createSocket(), tls);

    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    int size = Math.ceilDiv(poolSize.orElse(plan.connections()), plan.threads());
    pool.setMaxTotal(size);
    pool.setMaxIdle(size);
    pool.setTestOnBorrow(testOnBorrow);
    pool.setJmxEnabled(false);
    poolWait.ifPresent(pool::setMaxWait);
    return new JedisTransport(new ConnectionPool(new ConnectionFactory(sockets, client), pool));
  }

  /** Jedis would check the name that it dials, which may be the fault proxy's. */
  private static Socket secured(Socket plain, Tls tls) {
    try {
      SSLSocket socket =
          (SSLSocket)
              ((JdkSslContext) tls.context())
                  .context()
                  .getSocketFactory()
                  .createSocket(plain, tls.serverName(), tls.port(), true);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      return socket;
    } catch (IOException e) {
      throw new JedisConnectionException(e);
    }
  }
}

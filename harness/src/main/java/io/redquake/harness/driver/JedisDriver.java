package io.redquake.harness.driver;

import static java.util.stream.Collectors.toSet;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import io.redquake.harness.client.Tls;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.topology.Seeds;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.providers.ConnectionProvider;
import redis.clients.jedis.providers.PooledConnectionProvider;
import redis.clients.jedis.providers.SentineledConnectionProvider;

/** Jedis with a connection pool. All defaults but the pool's size are Jedis's own. */
record JedisDriver(
    Optional<Integer> poolSize,
    Optional<Duration> poolWait,
    boolean testOnBorrow,
    Duration connectTimeout,
    Duration socketTimeout,
    int maxAttempts,
    Optional<Duration> topologyRefresh)
    implements Driver {

  static Driver read(Settings driver) {
    return new JedisDriver(
        driver.find("pool-size", Type.integer(1, 100_000)),
        driver.find("pool-wait", LibraryClients.TIME_LIMIT),
        driver.get("test-on-borrow", Type.FLAG, false),
        driver.get("connect-timeout", LibraryClients.TIME_LIMIT, Duration.ofSeconds(2)),
        driver.get("socket-timeout", LibraryClients.TIME_LIMIT, Duration.ofSeconds(2)),
        driver.get("max-attempts", Type.integer(1, 1_000), 5),
        driver.find("topology-refresh", LibraryClients.TIME_LIMIT));
  }

  @Override
  public String name() {
    return "jedis";
  }

  @Override
  public int sockets(int connections) {
    return Math.min(connections, poolSize.orElse(connections));
  }

  @Override
  public boolean routesItself() {
    return true;
  }

  @Override
  public Clients start(Nodes nodes, LoadPlan plan, Consumer<Fact> notes) {
    HostAndPort primary = address(nodes.primary());
    // Refuses now what the mapper would refuse at every connection.
    var _ = Nodes.tcp(nodes.dialPrimary());
    JedisClientConfig client = config(nodes.primary(), nodes);
    ConnectionPoolConfig pool = pool(plan);
    try {
      return switch (nodes.seeds()) {
        case Seeds.Sentinel group ->
            pipelining(
                new SentineledConnectionProvider(
                    group.group(),
                    client,
                    pool,
                    addresses(group.sentinels()),
                    config(group.sentinels().getFirst(), nodes)));
        case Seeds.Cluster seeds -> {
          var pools =
              new ClusterConnectionProvider(
                  addresses(seeds.nodes()), client, pool, topologyRefresh.orElse(null));
          JedisCluster cluster = new JedisCluster(pools, maxAttempts, socketTimeout, notes);
          yield threads(cluster::workFor, cluster);
        }
        default -> pipelining(new PooledConnectionProvider(primary, client, pool));
      };
    } catch (JedisException e) {
      throw new RunException("Jedis cannot find the target's nodes: " + Sockets.describe(e), e);
    }
  }

  private static Clients pipelining(ConnectionProvider pool) {
    return threads(reporter -> new JedisPipelines(pool, reporter), pool);
  }

  private static Clients threads(
      Function<ClientTransport.Reporter, ApplicationThread.Work> work, AutoCloseable atEnd) {
    return new LibraryClients(
        reporter -> {
          // The pool dials when it is first asked, which is for the engine's PING.
          reporter.connected();
          return new ApplicationThread(reporter, work.apply(reporter));
        },
        atEnd);
  }

  private ConnectionPoolConfig pool(LoadPlan plan) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(sockets(plan.connections()));
    pool.setMaxIdle(pool.getMaxTotal());
    pool.setTestOnBorrow(testOnBorrow);
    pool.setJmxEnabled(false);
    poolWait.ifPresent(pool::setMaxWait);
    return pool;
  }

  @SuppressWarnings("deprecation") // SslOptions cannot name the server apart from its address
  private JedisClientConfig config(Endpoint server, Nodes nodes) {
    Endpoint.Login login = server.login();
    var config =
        DefaultJedisClientConfig.builder()
            .user(login.password() == null ? null : login.user())
            .password(login.password())
            .database(login.database())
            .connectionTimeoutMillis((int) connectTimeout.toMillis())
            .socketTimeoutMillis((int) socketTimeout.toMillis())
            .hostAndPortMapper(node -> address(nodes.dial(node.getHost(), node.getPort())));
    Tls tls = server.tls();
    if (tls != null) {
      config.ssl(true).sslSocketFactory(new NamedTlsSockets(tls));
    }
    return (login.resp3() ? config.resp3() : config.serverDefaultProtocol()).build();
  }

  private static Set<HostAndPort> addresses(List<Endpoint> nodes) {
    return nodes.stream().map(JedisDriver::address).collect(toSet());
  }

  private static HostAndPort address(Endpoint node) {
    return address(Nodes.tcp(node));
  }

  private static HostAndPort address(Endpoint.Tcp node) {
    return new HostAndPort(node.host(), node.port());
  }
}

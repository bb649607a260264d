package io.redquake.harness.proxy;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A TCP proxy for any number of servers, on one thread, to which {@link Rule}s are added and from
 * which they are removed.
 */
public final class FaultProxy implements AutoCloseable {
  /** What the proxy makes of the traffic. It must know from the first byte of each connection. */
  public enum Mode {
    BYTES,
    /** Rules may name commands. */
    COMMANDS,
    /** Rules apply only to the connections of replicas. */
    REPLICATION
  }

  /** Over all connections. Each may still hold one read's worth beyond it. */
  private static final long MAX_HELD_BYTES = 128L << 20;

  final Mode mode;
  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("redquake-proxy", true), Sockets.ioHandlers());
  private final EventLoop loop = group.next();
  private final SplittableRandom random;
  private final List<Gateway> gateways = new ArrayList<>();

  /** Each with the servers that it applies to. */
  private final Map<Rule, Predicate<Endpoint.Address>> rules = new LinkedHashMap<>();

  private long heldBytes;

  public FaultProxy(Mode mode, long seed) {
    this.mode = mode;
    this.random = new SplittableRandom(seed);
  }

  /**
   * Starts listening for one more server, and returns where.
   *
   * @param listen port 0 is any free port
   * @param upstream if it has TLS, the proxy speaks that to the server and plain text to clients;
   *     its login is not used
   */
  public Endpoint.Address open(Endpoint.Address listen, Endpoint upstream) {
    Gateway gateway = new Gateway(this, loop, listen, upstream);
    onLoop(() -> {
      gateways.add(gateway);
      updateRefusals();
    });
    return gateway.address();
  }

  /** Returns once the rule is in force for every server. */
  public void add(Rule rule) {
    add(rule, _ -> true);
  }

  /** Returns once the rule is in force for the servers in {@code scope}, later ones too. */
  public void add(Rule rule, Predicate<Endpoint.Address> scope) {
    onLoop(() -> {
      rules.put(rule, scope);
      updateRefusals();
      // Those that have sent something first: an idle connection shows no effect.
      List<Link> open = links(scope).sorted(Comparator.comparing(link -> !link.hasSent())).toList();
      open.forEach(link -> link.offer(rule, open.size()));
      open.stream().filter(link -> link.has(rule)).forEach(rule::onChosen);
    });
  }

  /** Returns once the rule has let go of every connection, and its counts are final. */
  public void remove(Rule rule) {
    onLoop(() -> {
      rules.remove(rule);
      links(_ -> true).toList().forEach(link -> link.remove(rule));
      updateRefusals();
    });
    // A listener's binding is queued behind the task above.
    onLoop(() -> {});
  }

  /** What waits in the proxy just now, with its bookkeeping. */
  public long heldBytes() {
    return readOnItsThread(() -> heldBytes);
  }

  public long readOnItsThread(LongSupplier reading) {
    return loop.submit(reading::getAsLong).syncUninterruptibly().resultNow();
  }

  @Override
  public void close() {
    if (!loop.isShuttingDown()) {
      onLoop(() -> gateways.forEach(gateway -> gateway.setRefusing(true)));
    }
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  void offerRules(Link link) {
    rules.forEach((rule, scope) -> {
      if (scope.test(link.gateway.server())) {
        link.offer(rule, within(scope).mapToInt(gateway -> gateway.links.size()).sum());
      }
    });
  }

  double draw() {
    return random.nextDouble();
  }

  void account(long bytes) {
    heldBytes += bytes;
  }

  boolean hasRoom() {
    return heldBytes < MAX_HELD_BYTES;
  }

  private Stream<Gateway> within(Predicate<Endpoint.Address> scope) {
    return gateways.stream().filter(gateway -> scope.test(gateway.server()));
  }

  private Stream<Link> links(Predicate<Endpoint.Address> scope) {
    return within(scope).flatMap(gateway -> gateway.links.stream());
  }

  private void updateRefusals() {
    for (Gateway gateway : gateways) {
      gateway.setRefusing(
          rules.entrySet().stream()
              .anyMatch(rule ->
                  rule.getKey().refusesConnections() && rule.getValue().test(gateway.server())));
    }
  }

  private void onLoop(Runnable task) {
    loop.submit(task).syncUninterruptibly();
  }
}

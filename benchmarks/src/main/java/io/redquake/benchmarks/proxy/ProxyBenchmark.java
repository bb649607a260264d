package io.redquake.benchmarks.proxy;

import io.redquake.benchmarks.Child;
import io.redquake.benchmarks.Samples;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Readiness;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Commands per proxy CPU second with no fault active, beside HAProxy in TCP mode. The proxy has one
 * core; valkey-benchmark and the server share the other.
 */
@Command(name = "proxy.ProxyBenchmark", mixinStandardHelpOptions = true)
public final class ProxyBenchmark implements Callable<Integer> {
  static final Path REDQUAKE =
      Programs.projectRoot().resolve("harness/target/dist/redquake/bin/redquake");

  private static final int PROXY_CORE = Child.GENERATOR_CORE;
  private static final int KEYS = 100_000;

  private record Proxy(Child process, int port) {}

  @Option(names = "--depths", split = ",", defaultValue = "1,16,64")
  List<Integer> depths = new ArrayList<>();

  @Option(names = "--rounds")
  int rounds = 5;

  @Option(names = "--seconds")
  int seconds = 2;

  @Option(names = "--warmup-seconds")
  int warmupSeconds = 8;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new ProxyBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("redquake-proxy");
    int ourPort = RealServer.freePort();
    int theirPort = RealServer.freePort();
    try (RealServer server = RealServer.start(Programs.valkey9("valkey-server"), folder);
        Session session =
            SocketSession.open(Endpoint.loopback(server.port()), Duration.ofSeconds(30));
        Child ours =
            new Child(
                PROXY_CORE,
                List.of(
                    REDQUAKE,
                    "proxy",
                    "--listen",
                    "127.0.0.1:" + ourPort,
                    "--upstream",
                    "127.0.0.1:" + server.port()));
        Child theirs =
            new Child(
                PROXY_CORE,
                List.of(
                    Programs.onPath("haproxy"),
                    "-db",
                    "-f",
                    Files.writeString(
                        folder.resolve("haproxy.cfg"),
                        """
                        global
                          nbthread 1
                          maxconn 1000
                        listen redis
                          mode tcp
                          timeout connect 5s
                          timeout client 1m
                          timeout server 1m
                          bind 127.0.0.1:%d
                          server only 127.0.0.1:%d
                        """
                            .formatted(theirPort, server.port()))))) {
      Child.pin(server.pid(), Child.SERVER_CORE);
      session.load(
          KEYS, (out, key) -> out.command("SET", "key:%012d".formatted(key), "x".repeat(32)));
      Proxy redquake = new Proxy(ours, ourPort);
      Proxy haproxy = new Proxy(theirs, theirPort);
      var _ = thousandsPerCpuSecond(redquake, session, 1, warmupSeconds);
      System.out.println(
          """
          Thousand commands per proxy CPU second: median of the rounds (lowest to highest).

          | Depth | Redquake | HAProxy | Ratio |
          | --- | --- | --- | --- |\
          """);
      for (int depth : depths) {
        System.out.println(row(redquake, haproxy, session, depth));
      }
    }
    return 0;
  }

  private String row(Proxy redquake, Proxy haproxy, Session session, int depth)
      throws InterruptedException {
    List<Proxy> proxies = List.of(redquake, haproxy);
    List<Samples> figures = List.of(new Samples(), new Samples());
    Samples ratios = new Samples();
    for (int round = 0; round < rounds; round++) {
      double[] now = new double[2];
      for (int turn = 0; turn < 2; turn++) {
        int which = (round + turn) % 2;
        now[which] = thousandsPerCpuSecond(proxies.get(which), session, depth, seconds);
        figures.get(which).add(now[which]);
      }
      ratios.add(now[0] / now[1]);
    }
    return "| %d | %s | %s | %s |".formatted(depth, figures.get(0), figures.get(1), ratios);
  }

  private static double thousandsPerCpuSecond(Proxy proxy, Session session, int depth, int seconds)
      throws InterruptedException {
    while (Readiness.of(Endpoint.loopback(proxy.port())) != Readiness.State.SERVING) {
      proxy.process().requireAlive();
      Thread.sleep(50);
    }
    List<Object> command = new ArrayList<>(List.of(Programs.valkey9("valkey-benchmark")));
    String flags =
        "-h 127.0.0.1 -p %d -c 50 -P %d -t get -r %d -n 2000000000 -q"
            .formatted(proxy.port(), depth, KEYS);
    command.addAll(List.of(flags.split(" ", -1)));
    try (Child generator = new Child(Child.SERVER_CORE, command)) {
      Thread.sleep(300);
      long commands = -commandsProcessed(session);
      double cpuSeconds = -Child.cpuSeconds(proxy.process().pid());
      Thread.sleep(Duration.ofSeconds(seconds));
      generator.requireAlive();
      commands += commandsProcessed(session);
      return commands / 1e3 / (cpuSeconds + Child.cpuSeconds(proxy.process().pid()));
    }
  }

  private static long commandsProcessed(Session session) {
    return Info.of(session, "stats").number("total_commands_processed");
  }
}

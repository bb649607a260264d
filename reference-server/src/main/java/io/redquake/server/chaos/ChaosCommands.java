package io.redquake.server.chaos;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The DEBUG subcommands behind the harness's JVM faults. A connection has at most one experiment,
 * which ends when it closes. While there is none, commands pay for one null check.
 */
public final class ChaosCommands {
  private static final long MAX_DELAY_MICROS = 10_000_000;

  /** What controls a fault, or frames a transaction, is spared unless it is named. */
  private static final Set<String> SPARED =
      Set.of(
          "auth",
          "client",
          "config",
          "debug",
          "discard",
          "hello",
          "info",
          "latency",
          "multi",
          "ping",
          "script",
          "select",
          "shutdown",
          "slowlog",
          "time",
          "unwatch",
          "watch");

  private final Server server;
  private final Map<Client, Experiment> experiments = new LinkedHashMap<>();
  private final SplittableRandom random = new SplittableRandom(1);

  private ChaosCommands(Server server) {
    this.server = server;
  }

  public static void register(Server server) {
    ChaosCommands chaos = new ChaosCommands(server);
    chaos.add(
        "chaos-delay",
        -4,
        "<micros> <chance> [<command> ...]. Sleep before commands.",
        chaos::delay);
    chaos.add(
        "chaos-throw", -3, "<chance> [<command> ...]. Throw before commands.", chaos::exception);
    chaos.add(
        "chaos-burn",
        3,
        "<threads>. Keep processors busy.",
        call -> new CpuBurn((int) call.longBetween(2, 1, 1_024)).start());
    chaos.add(
        "chaos-hook",
        2,
        "Call a class that a Java agent can instrument before commands.",
        _ -> new AgentHook(chaos.commandNames()));
    server.debug().add("chaos-hits", 2, "What this connection's experiment has done.", chaos::hits);
    server.debug().add("chaos-stop", 2, "As CHAOS-HITS, and end the experiment.", chaos::stop);
    server
        .debug()
        .add(
            "chaos-gc",
            2,
            "Collect the whole heap; reply count and microseconds.",
            ChaosCommands::collect);
    server.clients().onDisconnect(chaos::end);
  }

  static boolean isOrdinary(Command command) {
    return !SPARED.contains(topName(command));
  }

  private void add(String name, int arity, String help, Function<Call, Experiment> maker) {
    server
        .debug()
        .add(
            name,
            arity,
            help,
            call -> {
              Experiment experiment = maker.apply(call);
              end(call.client());
              experiments.put(call.client(), experiment);
              server.dispatcher().admission().setInterceptor(this::intercept);
              call.reply().ok();
            });
  }

  private Experiment delay(Call call) {
    long nanos = call.longBetween(2, 1, MAX_DELAY_MICROS) * 1_000;
    return onCommands(
        call,
        3,
        () -> {
          for (long end = System.nanoTime() + nanos; end - System.nanoTime() > 0; ) {
            LockSupport.parkNanos(end - System.nanoTime());
          }
        });
  }

  private Experiment exception(Call call) {
    return onCommands(
        call,
        2,
        () -> {
          throw new IllegalStateException("injected by Redquake");
        });
  }

  /** Reads a chance and the names of commands, from the argument at {@code first}. */
  private Experiment onCommands(Call call, int first, Runnable action) {
    double chance = call.doubleAt(first);
    Set<String> names = new HashSet<>();
    for (int i = first + 1; i < call.count(); i++) {
      String name = call.text(i).toLowerCase(Locale.ROOT);
      if (name.equals("debug") || !commandNames().contains(name)) {
        throw new CommandException("ERR no fault can be put on the command '" + name + "'");
      }
      names.add(name);
    }
    return new Experiment() {
      @Override
      void before(Command command) {
        boolean chosen = names.isEmpty() ? isOrdinary(command) : names.contains(topName(command));
        if (chosen && random.nextDouble() < chance) {
          hit();
          action.run();
        }
      }
    };
  }

  /** An exception refuses the command whole, so that no fault leaves half a write behind. */
  private @Nullable String intercept(Command command) {
    try {
      experiments.values().forEach(experiment -> experiment.before(command));
      return null;
    } catch (IllegalStateException e) {
      return "ERR internal error in '" + command.name() + "': " + e.getMessage();
    }
  }

  private void hits(Call call) {
    Experiment experiment = experiments.get(call.client());
    call.reply().integer(experiment == null ? 0 : experiment.hits());
  }

  private void stop(Call call) {
    hits(call);
    end(call.client());
  }

  private void end(Client client) {
    Experiment experiment = experiments.remove(client);
    if (experiment != null) {
      experiment.stop();
      if (experiments.isEmpty()) {
        server.dispatcher().admission().setInterceptor(null);
      }
    }
  }

  private Set<String> commandNames() {
    return server.commands().all().stream().map(Command::name).collect(Collectors.toSet());
  }

  private static void collect(Call call) {
    long before = collections();
    long startNanos = System.nanoTime();
    System.gc();
    long micros = (System.nanoTime() - startNanos) / 1_000;
    call.reply().array(2);
    call.reply().integer(collections() - before);
    call.reply().integer(micros);
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  private static String topName(Command command) {
    int bar = command.name().indexOf('|');
    return bar < 0 ? command.name() : command.name().substring(0, bar);
  }
}

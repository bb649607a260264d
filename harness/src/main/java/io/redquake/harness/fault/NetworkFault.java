package io.redquake.harness.fault;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.proxy.Direction;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.harness.proxy.Rule;
import io.redquake.harness.proxy.Rules;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import io.redquake.workloads.settings.Units;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** A rule in the proxy for a while. */
record NetworkFault(Duration length, String what, boolean namesCommands, Supplier<Rule> rule)
    implements Fault {
  static final Type<Duration> DELAY = Type.duration(Duration.ofNanos(1_000), Duration.ofHours(1));
  private static final Type<Direction> DIRECTION = Type.choice(Direction.class);
  private static final Type<Long> RATE =
      Type.of(
          "bytes a second, such as 100KB or 1MB/s, from 1 to 100GB",
          text -> Type.bytes(1, 100L << 30).parser().apply(text.replaceFirst("/s\\s*$", "")),
          String::valueOf);

  static Fault latency(Settings settings, Duration open) {
    Direction direction = settings.get("direction", DIRECTION, Direction.REPLIES);
    return delay(settings, open, direction, Set.of(), subject(direction));
  }

  static Fault commandDelay(Settings settings, Duration open) {
    Set<String> commands = CommandNames.require(settings);
    return delay(settings, open, Direction.REQUESTS, commands, String.join(", ", commands));
  }

  static Fault bandwidth(Settings settings, Duration open) {
    long rate = settings.require("rate", RATE);
    Direction direction = settings.get("direction", DIRECTION, Direction.REPLIES);
    double share = share(settings);
    return new NetworkFault(
        length(settings, open),
        subject(direction) + " limited to " + Show.count(rate) + " bytes a second" + on(share),
        false,
        () -> Rules.bandwidth(direction, share, rate));
  }

  static Fault partition(Settings settings, Duration open) {
    Direction direction = settings.get("direction", DIRECTION, Direction.BOTH);
    double share = share(settings);
    return new NetworkFault(
        length(settings, open),
        subject(direction) + " held back" + on(share),
        false,
        () -> Rules.partition(direction, share));
  }

  static Fault fragment(Settings settings, Duration open) {
    long size = settings.get("size", Type.bytes(1, 65_536), 8L);
    Duration gap =
        settings.get("gap", Type.duration(Duration.ZERO, Duration.ofMinutes(1)), Duration.ZERO);
    Direction direction = settings.get("direction", DIRECTION, Direction.BOTH);
    double share = share(settings);
    return new NetworkFault(
        length(settings, open),
        subject(direction) + " in pieces of " + size + " bytes" + on(share),
        false,
        () -> Rules.fragment(direction, share, (int) size, gap));
  }

  static Fault reset(Settings settings) {
    double share = share(settings);
    return new NetworkFault(
        settings.get("for", Type.DURATION, Duration.ZERO),
        "a reset" + (share < 1 ? on(share) : " on every connection"),
        false,
        () -> Rules.reset(share));
  }

  static Fault refuse(Settings settings, Duration open) {
    boolean keepOpen = settings.get("keep-open", Type.FLAG, false);
    return new Refusal(
        new NetworkFault(
            length(settings, open), "connections refused", false, () -> Rules.refuse(keepOpen)));
  }

  static Fault dropReply(Settings settings, Duration open) {
    Set<String> commands = CommandNames.find(settings);
    double share = share(settings);
    return new NetworkFault(
        length(settings, open),
        (commands.isEmpty() ? "replies" : "replies to " + String.join(", ", commands))
            + " dropped"
            + on(share),
        !commands.isEmpty(),
        () -> Rules.dropReply(share, commands));
  }

  static Fault commandError(Settings settings, Duration open) {
    Set<String> commands = CommandNames.failable(settings, CommandNames.require(settings));
    String message = settings.get("message", Type.TEXT, "ERR injected by Redquake").strip();
    if (!message.matches("-?[^-\\p{Cntrl}]\\P{Cntrl}*")) {
      throw settings.problem("message", "'message' must be one line, such as 'ERR try again'");
    }
    double chance = positive(settings, "chance");
    double share = share(settings);
    return new NetworkFault(
        length(settings, open),
        CommandNames.describe(commands, chance) + " failed" + on(share),
        true,
        () -> Rules.commandError(share, commands, chance, message.replaceFirst("^-", "")));
  }

  @Override
  public String description() {
    return what + Words.lasting(length);
  }

  @Override
  public void run(Episode episode) {
    run(episode, () -> {});
  }

  private void run(Episode episode, Runnable whileInForce) {
    Routes routes = episode.stage.routes;
    FaultProxy proxy = routes.proxy();
    Rule inForce = rule.get();
    episode.begin();
    do {
      proxy.add(inForce, episode.scope());
      try {
        whileInForce.run();
        episode.hold();
      } finally {
        proxy.remove(inForce);
      }
    } while (!inForce.tookEffect() && episode.awaitAnotherTry());
    episode.end();
    episode.effect(inForce.tookEffect(), "the proxy " + inForce.evidence());
    if (routes.isOwnTraffic()) {
      episode.confirmServing(routes.to(episode.node()), true, "a PING through it is answered");
    } else {
      episode.healing(true, "lifted");
    }
  }

  /** The proxy cannot count connections that the kernel refuses, so one is tried. */
  private record Refusal(NetworkFault closing) implements Fault {
    @Override
    public Duration length() {
      return closing.length();
    }

    @Override
    public String description() {
      return closing.description();
    }

    @Override
    public void run(Episode episode) {
      Endpoint.Address proxy = episode.stage.routes.to(episode.node()).address();
      closing.run(
          episode,
          () -> {
            try {
              SocketSession.open(new Endpoint(proxy, null, Endpoint.Login.NONE), Stage.REPLY_LIMIT)
                  .close();
            } catch (RunException _) {
              episode.effect(true, "a new connection was refused");
            }
          });
    }
  }

  private static Fault delay(
      Settings settings, Duration open, Direction direction, Set<String> commands, String subject) {
    Duration delay = settings.require("delay", DELAY);
    Duration jitter = settings.get("jitter", Type.DURATION, Duration.ZERO);
    if (jitter.compareTo(delay) > 0) {
      throw settings.problem("jitter", "'jitter' must not be more than 'delay'");
    }
    double share = share(settings);
    return new NetworkFault(
        length(settings, open),
        subject
            + " delayed by "
            + Units.print(delay)
            + (jitter.isZero() ? "" : " +/- " + Units.print(jitter))
            + on(share),
        !commands.isEmpty(),
        () -> Rules.latency(direction, share, delay, jitter, commands));
  }

  static Duration length(Settings settings, Duration open) {
    return settings.get("for", FaultKind.SOME_TIME, open);
  }

  private static double share(Settings settings) {
    return positive(settings, "share");
  }

  /** A share that is all by default. */
  static double positive(Settings settings, String key) {
    double share = settings.get(key, Type.SHARE, 1.0);
    if (share == 0) {
      throw settings.problem(key, "'" + key + "' must be more than 0");
    }
    return share;
  }

  private static String subject(Direction direction) {
    return direction == Direction.BOTH ? "traffic" : direction.name().toLowerCase(Locale.ROOT);
  }

  private static String on(double share) {
    return share < 1 ? " on " + Words.percent(share) + " of connections" : "";
  }
}

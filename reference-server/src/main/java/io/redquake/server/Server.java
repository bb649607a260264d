package io.redquake.server;

import io.redquake.server.base.Log;
import io.redquake.server.command.DebugCommands;
import io.redquake.server.command.InfoSections;
import io.redquake.server.config.Config;
import io.redquake.server.config.ConfigLoader;
import io.redquake.server.config.ForeignSettings;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Clients;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.dispatch.Propagation;
import io.redquake.server.dispatch.Stats;
import io.redquake.server.net.EventLoop;
import io.redquake.server.net.Network;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.Keyspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one server, which the features in {@link Features} plug into. Nothing here is
 * thread-safe: other threads go through {@link EventLoop#submit}.
 */
public final class Server {
  /** The release of Redis whose behaviour the server follows. */
  public static final String REDIS_VERSION = "7.2.6";

  private static final int TIDY_PERIOD_MILLIS = 1_000;

  private final Config config = new Config();
  private final ServerSettings settings = new ServerSettings(config);
  private final Log log = new Log(settings.logLevel::get, settings::writeLogLine);
  private final Stats stats = new Stats();
  private final Keyspace keyspace = new Keyspace(config);
  private final EncodingLimits encodingLimits = new EncodingLimits(config);
  private final CommandTable commands = new CommandTable();
  private final Propagation propagation = new Propagation();
  private final Clients clients = new Clients(config, keyspace, stats, propagation);
  private final Dispatcher dispatcher =
      new Dispatcher(config, commands, keyspace, propagation, clients, stats, log);
  private final Network network = new Network(config, commands, dispatcher, clients, stats, log);
  private final EventLoop loop = new EventLoop(network, dispatcher);
  private final Lifecycle lifecycle = new Lifecycle(loop, dispatcher, log);
  private final InfoSections info = new InfoSections();
  private final DebugCommands debug = new DebugCommands();
  private @Nullable Path configFile;

  Server() {
    Features.install(this);
    List<Setting<?>> withoutEffect = ForeignSettings.register(config);
    lifecycle.onStart(() ->
        withoutEffect.stream()
            .filter(setting -> !setting.isDefault())
            .forEach(setting -> log.warning(setting.name() + " has no effect on this server")));
  }

  public Config config() {
    return config;
  }

  public ServerSettings settings() {
    return settings;
  }

  public @Nullable Path configFile() {
    return configFile;
  }

  public Log log() {
    return log;
  }

  public Stats stats() {
    return stats;
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  public EncodingLimits encodingLimits() {
    return encodingLimits;
  }

  public CommandTable commands() {
    return commands;
  }

  public Propagation propagation() {
    return propagation;
  }

  public Clients clients() {
    return clients;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public Network network() {
    return network;
  }

  public EventLoop loop() {
    return loop;
  }

  public Lifecycle lifecycle() {
    return lifecycle;
  }

  public InfoSections info() {
    return info;
  }

  public DebugCommands debug() {
    return debug;
  }

  /** Lives the server's whole life on the calling thread. */
  void run(List<String> arguments, boolean anyFreePort, Runnable whenReady) throws IOException {
    try {
      configFile = ConfigLoader.load(config, arguments);
      keyspace.open();
      network.listen(anyFreePort);

      lifecycle.start();
      cron();
      tidy();
      whenReady.run();
      log.notice("Ready to accept connections on port " + network.settings().port.get());
      loop.run();
    } finally {
      try {
        network.close();
      } finally {
        lifecycle.close();
      }
    }
  }

  private void cron() {
    loop.timers().schedule(1_000 / settings.hz(), this::cron);
    lifecycle.cron();
  }

  private void tidy() {
    loop.timers().schedule(TIDY_PERIOD_MILLIS, this::tidy);
    network.tidy();
  }
}

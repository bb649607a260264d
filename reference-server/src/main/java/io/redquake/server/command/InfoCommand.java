package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.config.ConfigLoader;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandStats;
import io.redquake.server.dispatch.Stats;
import io.redquake.server.store.Database;
import io.redquake.server.store.Keyspace;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToLongFunction;

/** INFO, with the fields that belong to no other feature. */
public final class InfoCommand {
  private static final int RATE_SAMPLES = 16;

  private record Sample(long nanos, long commands, long inputBytes, long outputBytes) {}

  private final Server server;
  private final long startNanos = System.nanoTime();
  private final String runId = randomId();
  private final Deque<Sample> samples = new ArrayDeque<>();

  private InfoCommand(Server server) {
    this.server = server;
  }

  public static void register(Server server) {
    InfoCommand command = new InfoCommand(server);
    server.commands().family("server").add("info", -1, LOADING | STALE, command::reply);
    server.lifecycle().onCron(command::sample);
    InfoSections info = server.info();
    info.add("Server", command::server);
    info.add("Clients", command::clients);
    info.add("Persistence", fields -> fields.add("loading", server.keyspace().isLoading()));
    info.add("Stats", command::stats);
    info.add("CPU", InfoCommand::cpu);
    info.add("Commandstats", command::commandStats);
    info.add("Errorstats", command::errorStats);
    info.add("Cluster", fields -> fields.add("cluster_enabled", false));
    info.add("Keyspace", command::keyspace);
  }

  public static String randomId() {
    byte[] id = new byte[20];
    ThreadLocalRandom.current().nextBytes(id);
    return HexFormat.of().formatHex(id);
  }

  static String decimal(double value, int places) {
    return BigDecimal.valueOf(value).setScale(places, RoundingMode.HALF_EVEN).toPlainString();
  }

  private void reply(Call call) {
    Set<String> names = new HashSet<>();
    for (int i = 1; i < call.count(); i++) {
      names.add(call.text(i).toLowerCase(Locale.ROOT));
    }
    call.reply().verbatim(server.info().render(names));
  }

  private void server(InfoSections.Fields fields) {
    long uptimeSeconds = (System.nanoTime() - startNanos) / 1_000_000_000;
    Path configFile = server.configFile();
    fields
        .add("redis_version", Server.REDIS_VERSION)
        .add("server_name", "redquake")
        .add(
            "redquake_version",
            Objects.requireNonNullElse(
                Server.class.getPackage().getImplementationVersion(), "development"))
        .add("redis_mode", "standalone")
        .add("os", System.getProperty("os.name") + " " + System.getProperty("os.version"))
        .add("arch_bits", 64)
        .add("java_version", Runtime.version())
        .add("process_id", ProcessHandle.current().pid())
        .add("run_id", runId)
        .add("tcp_port", server.network().settings().port.get())
        .add("server_time_usec", ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()))
        .add("uptime_in_seconds", uptimeSeconds)
        .add("uptime_in_days", uptimeSeconds / 86_400)
        .add("hz", server.settings().hz())
        .add("configured_hz", server.settings().hz())
        .add("lru_clock", server.keyspace().access().clock())
        .add("config_file", configFile == null ? "" : ConfigLoader.asBytes(configFile.toString()))
        .add("io_threads_active", server.network().settings().ioThreads.get() > 1);
  }

  private void clients(InfoSections.Fields fields) {
    fields
        .add("connected_clients", server.clients().size())
        .add("blocked_clients", server.clients().all().stream().filter(Client::isBlocked).count())
        .add("io_uring_clients", server.network().ringClients())
        .add("maxclients", server.network().settings().maxClients.get());
  }

  private void sample() {
    Stats stats = server.stats();
    samples.addLast(
        new Sample(System.nanoTime(), stats.commands, stats.inputBytes, stats.outputBytes));
    if (samples.size() > RATE_SAMPLES) {
      samples.removeFirst();
    }
  }

  private double perSecond(ToLongFunction<Sample> counter) {
    if (samples.size() < 2) {
      return 0;
    }
    long growth = counter.applyAsLong(samples.getLast()) - counter.applyAsLong(samples.getFirst());
    return Math.max(0, growth) * 1e9 / (samples.getLast().nanos - samples.getFirst().nanos);
  }

  private void stats(InfoSections.Fields fields) {
    Stats stats = server.stats();
    Keyspace.Counters keys = server.keyspace().counters();
    fields
        .add("total_connections_received", stats.connections)
        .add("total_commands_processed", stats.commands)
        .add("instantaneous_ops_per_sec", Math.round(perSecond(Sample::commands)))
        .add("total_net_input_bytes", stats.inputBytes)
        .add("total_net_output_bytes", stats.outputBytes)
        .add("instantaneous_input_kbps", decimal(perSecond(Sample::inputBytes) / 1024, 2))
        .add("instantaneous_output_kbps", decimal(perSecond(Sample::outputBytes) / 1024, 2))
        .add("rejected_connections", stats.rejectedConnections)
        .add("expired_keys", keys.expired)
        .add("evicted_keys", keys.evicted)
        .add("evicted_clients", stats.evictedClients)
        .add("keyspace_hits", keys.hits)
        .add("keyspace_misses", keys.misses)
        .add("total_error_replies", stats.errors)
        .add("total_reads_processed", stats.reads)
        .add("total_writes_processed", stats.writes)
        .add("io_threaded_reads_processed", stats.threadedReads)
        .add("io_threaded_writes_processed", stats.threadedWrites)
        .add("client_query_buffer_limit_disconnections", stats.queryLimitDisconnections)
        .add("client_output_buffer_limit_disconnections", stats.outputLimitDisconnections);
  }

  private static void cpu(InfoSections.Fields fields) {
    ProcessUsage usage = ProcessUsage.now();
    fields
        .add("used_cpu_sys", decimal(usage.systemSeconds(), 6))
        .add("used_cpu_user", decimal(usage.userSeconds(), 6))
        .add("used_cpu_sys_children", "0.000000")
        .add("used_cpu_user_children", "0.000000");
  }

  private void commandStats(InfoSections.Fields fields) {
    for (Command command : server.commands().allWithSubcommands()) {
      CommandStats stats = command.stats();
      if (stats.calls > 0 || stats.rejected > 0 || stats.failed > 0) {
        double microsPerCall = stats.calls == 0 ? 0 : stats.nanos / 1e3 / stats.calls;
        fields.add(
            "cmdstat_" + command.name(),
            String.join(
                ",",
                "calls=" + stats.calls,
                "usec=" + stats.nanos / 1_000,
                "usec_per_call=" + decimal(microsPerCall, 2),
                "rejected_calls=" + stats.rejected,
                "failed_calls=" + stats.failed));
      }
    }
  }

  private void errorStats(InfoSections.Fields fields) {
    server
        .stats()
        .errorsByCode
        .forEach((code, count) ->
            fields.add("errorstat_" + code.replaceAll("[#:\r\n]", "_"), "count=" + count));
  }

  private void keyspace(InfoSections.Fields fields) {
    for (int i = 0; i < server.keyspace().databaseCount(); i++) {
      Database db = server.keyspace().database(i);
      if (db.size() > 0) {
        fields.add(
            "db" + i,
            "keys="
                + db.size()
                + ",expires="
                + db.expiringSize()
                + ",avg_ttl="
                + db.averageTtlMillis());
      }
    }
  }
}

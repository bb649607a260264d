package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.dispatch.LatencyMonitor;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.dispatch.SlowLog;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** SLOWLOG, LATENCY and MONITOR. */
public final class DiagnosticCommands {
  private static final int DEFAULT_SLOWLOG_COUNT = 10;

  private final Dispatcher dispatcher;
  private final Deque<SlowLog.Item> slowLog;
  private final Map<String, LatencyMonitor.History> stalls;

  private DiagnosticCommands(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    slowLog = dispatcher.slowLog().items();
    stalls = dispatcher.latency().histories();
  }

  public static void register(Server server) {
    DiagnosticCommands commands = new DiagnosticCommands(server.dispatcher());
    CommandTable.Family family = server.commands().family("server");
    int flags = ADMIN | LOADING | STALE;
    Command slowLog = family.container("slowlog");
    slowLog
        .sub("get", -2, flags, commands::listSlow)
        .help("[<count>]", "The latest slow commands: 10, or all for -1.");
    slowLog
        .sub("len", 2, flags, call -> call.reply().integer(commands.slowLog.size()))
        .help("", "The number of entries.");
    slowLog.sub("reset", 2, flags, commands::clearSlow).help("", "Empty the log.");
    flags |= NO_SCRIPT;
    Command latency = family.container("latency");
    latency
        .sub("latest", 2, flags, commands::latest)
        .help("", "The last and longest stall of each kind.");
    latency.sub("history", 3, flags, commands::history).help("<event>", "The stalls of one kind.");
    latency.sub("doctor", 2, flags, commands::doctor).help("", "The stalls in words.");
    latency.sub("reset", -2, flags, commands::clearStalls).help("[<event> ...]", "Forget stalls.");
    family.add("monitor", 1, flags, commands::monitor);
  }

  private void listSlow(Call call) {
    if (call.count() > 3) {
      throw call.subcommandSyntax();
    }
    long wanted =
        call.count() == 2
            ? DEFAULT_SLOWLOG_COUNT
            : call.longBetween(
                2, -1, Long.MAX_VALUE, "ERR count should be greater than or equal to -1");
    List<SlowLog.Item> items =
        slowLog.stream().limit(wanted < 0 ? Long.MAX_VALUE : wanted).toList();
    Reply reply = call.reply();
    reply.array(items.size());
    for (SlowLog.Item item : items) {
      reply.array(6);
      reply.integer(item.id());
      reply.integer(item.unixSeconds());
      reply.integer(item.micros());
      reply.array(item.words().size());
      item.words().forEach(reply::bulk);
      reply.bulk(item.address());
      reply.bulk(item.name());
    }
  }

  private void clearSlow(Call call) {
    slowLog.clear();
    call.reply().ok();
  }

  private void latest(Call call) {
    Reply reply = call.reply();
    reply.array(stalls.size());
    stalls.forEach((event, history) -> {
      reply.array(4);
      reply.bulk(event);
      reply.integer(history.samples.getLast().unixSeconds());
      reply.integer(history.samples.getLast().millis());
      reply.integer(history.maxMillis);
    });
  }

  private void history(Call call) {
    LatencyMonitor.History history =
        stalls.getOrDefault(call.text(2), new LatencyMonitor.History());
    call.reply().array(history.samples.size());
    for (LatencyMonitor.Sample sample : history.samples) {
      call.reply().array(2);
      call.reply().integer(sample.unixSeconds());
      call.reply().integer(sample.millis());
    }
  }

  private void doctor(Call call) {
    StringBuilder text = new StringBuilder();
    if (!dispatcher.latency().isEnabled()) {
      text.append("Monitoring is off: set latency-monitor-threshold to turn it on.\n");
    } else if (stalls.isEmpty()) {
      text.append("No stall has reached latency-monitor-threshold.\n");
    }
    stalls.forEach((event, history) ->
        text.append(event + ": " + history.samples.size() + " latency spikes, the longest ")
            .append(history.maxMillis + " ms.\n"));
    call.reply().verbatim(text.toString());
  }

  private void clearStalls(Call call) {
    int before = stalls.size();
    if (call.count() == 2) {
      stalls.clear();
    }
    for (int i = 2; i < call.count(); i++) {
      stalls.remove(call.text(i));
    }
    call.reply().integer(before - stalls.size());
  }

  private void monitor(Call call) {
    if (!call.client().mayBlock()) {
      throw new CommandException("ERR MONITOR isn't allowed for DENY BLOCKING client");
    }
    if (!call.client().isMonitor()) {
      dispatcher.monitors().add(call.client());
      call.reply().ok();
    }
  }
}

package io.redquake.server.dispatch;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.HeapBudget;
import io.redquake.server.base.Log;
import io.redquake.server.config.Config;
import io.redquake.server.store.Keyspace;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Runs commands: those of clients, of transactions, of scripts and of the log. */
public final class Dispatcher {
  /** The longest request or reply of a command that need not be timed by itself. */
  public static final int BRIEF_BYTES = 2_048;

  private static final String HEAP_FULL =
      "OOM command not allowed when the Java heap has no room for it.";
  private static final byte[] QUEUED = {'+', 'Q', 'U', 'E', 'U', 'E', 'D', '\r', '\n'};

  private final CommandTable commands;
  private final Keyspace keyspace;
  private final Propagation propagation;
  private final Stats stats;
  private final Log log;
  private final Admission admission;
  private final Pause pause;
  private final SlowLog slowLog;
  private final LatencyMonitor latency;
  private final Monitors monitors = new Monitors();
  private final Clock clock = new Clock();
  private final Queue<Runnable> followUps = new ArrayDeque<>();
  private boolean followingUp;
  private boolean halted;
  private int depth;
  private long unitNumber;
  private @Nullable Client origin;

  public Dispatcher(
      Config config,
      CommandTable commands,
      Keyspace keyspace,
      Propagation propagation,
      Clients clients,
      Stats stats,
      Log log) {
    this.commands = commands;
    this.keyspace = keyspace;
    this.propagation = propagation;
    this.stats = stats;
    this.log = log;
    admission = new Admission(clients);
    pause = new Pause(keyspace);
    slowLog = new SlowLog(config);
    latency = new LatencyMonitor(config);
    clients.onDisconnect(monitors::remove);
    keyspace.setRemovalListener((database, key) -> propagation.addRemoval(database.index(), key));
  }

  public Admission admission() {
    return admission;
  }

  public Pause pause() {
    return pause;
  }

  public SlowLog slowLog() {
    return slowLog;
  }

  public LatencyMonitor latency() {
    return latency;
  }

  public Monitors monitors() {
    return monitors;
  }

  /** Reads the clocks. Call it before commands that do not directly follow another. */
  public void refreshTime() {
    if (depth == 0) {
      clock.synchronize();
      keyspace.setTime(clock.millis());
    } else {
      clock.tick();
    }
  }

  /**
   * Runs {@code task} once, when the outermost running command has ended and been logged, before
   * any other begins. This is where blocked clients are served.
   */
  public void afterCommand(Runnable task) {
    followUps.add(task);
  }

  /**
   * Takes the request in {@link Client#call()} as from a connection: refuses it, queues it in a
   * transaction, or runs it.
   *
   * @param command what {@link CommandTable#find} gave
   * @param repeats whether the request is short and the same command follows at once
   * @return false if the client is paused and must present the request again
   */
  public boolean process(Client client, @Nullable Command command, boolean repeats) {
    Call call = client.call;
    RespWriter out = client.reply().writer();
    int mark = out.size();
    if (client.lastCommand != command) {
      client.lastCommand = command;
    }
    if (command == null) {
      refuse(client, null, commands.unknown(call));
    } else if (!command.accepts(call.count())) {
      refuse(client, command, CommandTable.wrongArity(command).reply());
    } else {
      int flags = command.flags() | (isExec(client, command) ? client.transaction.flags() : 0);
      String refusal = admission.refusal(client, command, flags);
      if (refusal != null) {
        refuse(client, command, refusal);
      } else if (pause.holds(client, flags)) {
        return false;
      } else if (client.inMulti && !command.has(Flags.NOT_QUEUED)) {
        client.transaction.add(command, call);
        out.raw(QUEUED);
      } else {
        run(client, call, command, repeats);
      }
    }
    if (client.replyMode() != Client.ReplyMode.ON) {
      silence(client, command, mark);
    }
    return true;
  }

  /**
   * Runs a command with the right number of arguments, with none of the checks of {@link #process}:
   * for a script, the log, or a blocked command's next try. The reply, an error too, is added to
   * the client's. A command that leaves its client blocked is not counted as called.
   */
  public void execute(Client client, Command command, Arguments arguments) {
    client.call.wrap(arguments);
    run(client, client.call, command, false);
  }

  /** The body of EXEC: runs what the client has queued, and replies with an array. */
  public void executeTransaction(Client client) {
    Transaction transaction = client.transaction;
    client.reply().array(transaction.size());
    client.executingTransaction = true;
    try {
      for (int i = 0; i < transaction.size(); i++) {
        run(client, client.queuedCall, transaction.load(i, client.queuedCall), false);
      }
    } finally {
      client.executingTransaction = false;
      client.endTransaction();
    }
  }

  /** Ends a blocked command that will not run again: with {@code error}, or as it has replied. */
  public void endBlocked(Client client, Command command, @Nullable String error) {
    stats.commands++;
    command.stats.calls++;
    if (error != null) {
      command.stats.failed++;
      client.reply().error(error);
    }
    client.unblock();
  }

  /** Logs what has changed outside any command, and runs what waited for that. */
  public void endUnit() {
    if (depth > 0) {
      return;
    }
    propagation.endUnit();
    if (followUps.isEmpty() || followingUp || halted) {
      return;
    }
    followingUp = true;
    try {
      while (!followUps.isEmpty()) {
        followUps.remove().run();
        propagation.endUnit();
      }
    } finally {
      followingUp = false;
    }
  }

  /**
   * The server is stopping, perhaps in the middle of a script. What that has changed must not get
   * out: not into the log, to a replica, to a blocked client or into a dump.
   */
  public void halt() {
    halted = true;
    propagation.removeAllSinks();
  }

  private void run(Client client, Call call, Command command, boolean repeats) {
    if (call.command != command) {
      call.command = command;
    }
    call.propagatesAsSent = true;
    call.secrets = 0;
    if (depth == 0) {
      begin(client);
    }
    long startNanos = clock.nanos();
    long dirty = keyspace.dirty();
    long errors = stats.errors;
    RespWriter out = call.reply().writer();
    int replyStart = out.size();
    boolean wasRunning = client.running;
    client.running = true;
    depth++;
    try {
      handle(call, command);
    } finally {
      depth--;
      client.running = wasRunning;
    }
    if (keyspace.dirty() != dirty && call.propagatesAsSent && command.has(Flags.WRITE)) {
      try {
        call.forcePropagation();
      } catch (OutOfMemoryError e) {
        propagation.spoil(e);
      }
    }
    long nanos =
        repeats && isBrief(command, out.size() - replyStart) ? 0 : clock.tick() - startNanos;
    if (!keyspace.isLoading() || client.link() != null || client.role() == Client.Role.PRIMARY) {
      // An error that a script has caught is not the script's failure.
      boolean failed =
          stats.errors != errors && out.size() > replyStart && out.buffer()[replyStart] == '-';
      record(call, command, nanos, failed);
    }
    if (client.heldPushes != null && !wasRunning) {
      RespWriter held = client.heldPushes;
      client.heldPushes = null;
      client.push(held.buffer(), held.size());
    }
    endUnit();
  }

  /**
   * Reading the clock costs a fifth of a GET. So a run of one brief command in a pipeline is timed
   * as a whole, at its last, unless the slow log is set finely enough to tell.
   */
  private boolean isBrief(Command command, int replyBytes) {
    return command.has(Flags.FAST | Flags.QUICK)
        && replyBytes <= BRIEF_BYTES
        && slowLog.thresholdMicros() >= 1_000;
  }

  /** Stays the same for all commands of one transaction or script, and no longer. */
  public long unitNumber() {
    return unitNumber;
  }

  private void begin(Client client) {
    unitNumber++;
    // What eviction removed to make room is no part of this command.
    propagation.endUnit();
    keyspace.setTime(clock.millis());
    keyspace.access().setPaused(client.isNoTouch());
    if (origin != client) {
      origin = client;
    }
  }

  private void handle(Call call, Command command) {
    RespWriter out = call.reply().writer();
    int mark = out.size();
    int loggedBytes = propagation.unitBytes();
    String error;
    try {
      if (command.has(Flags.DENY_OOM) && !fitsHeap(call)) {
        throw new CommandException(HEAP_FULL);
      }
      command.handler.handle(call);
      return;
    } catch (CommandException e) {
      error = e.reply();
    } catch (OutOfMemoryError e) {
      if (command.has(Flags.WRITE) && propagation.unitBytes() != loggedBytes) {
        propagation.spoil(e);
      }
      evictIfHoarding(call.client(), mark);
      error = HEAP_FULL;
    } catch (RuntimeException e) {
      log.failure(command.name() + " failed", e);
      error = "ERR internal error in '" + command.name() + "': " + e;
    }
    out.truncate(mark);
    call.reply().error(error);
  }

  /** The last guard, for what admission cannot know: a huge value, or a script that goes on. */
  private boolean fitsHeap(Call call) {
    int last = call.count() - 1;
    long requestBytes = call.offset(last) + (long) call.length(last) - call.offset(0);
    // It is stored once, and copied on its way to the log and to replicas.
    return keyspace.bytesOccupied() + 4 * requestBytes <= HeapBudget.CEILING_BYTES
        || keyspace.isLoading()
        || call.client().role() == Client.Role.PRIMARY;
  }

  /** Each further reply to a client that does not read would cost a full collection, and fail. */
  private void evictIfHoarding(Client client, int earlierReplyBytes) {
    Link link = client.link();
    if (link != null && earlierReplyBytes > HeapBudget.BUFFER_BYTES / 16) {
      stats.evictedClients++;
      link.close();
    }
  }

  private void record(Call call, Command command, long nanos, boolean failed) {
    command.stats.nanos += nanos;
    if (!monitors.isEmpty() && !command.has(Flags.SKIP_MONITOR | Flags.ADMIN) && !followingUp) {
      monitors.show(call);
    }
    if (call.client().isBlocked()) {
      return;
    }
    stats.commands++;
    command.stats.calls++;
    if (failed && !command.has(Flags.SKIP_SLOWLOG)) {
      command.stats.failed++;
    }
    long micros = nanos / 1_000;
    if (micros >= slowLog.thresholdMicros() && !command.has(Flags.SKIP_SLOWLOG)) {
      Client caller = call.client();
      slowLog.add(call, caller.link() == null && origin != null ? origin : caller, micros);
    }
    if (micros >= 1_000) {
      latency.record(command.has(Flags.FAST) ? "fast-command" : "command", nanos);
    }
  }

  private void refuse(Client client, @Nullable Command command, String error) {
    if (command != null) {
      command.stats.rejected++;
    }
    if (command != null && command.name().equals("exec")) {
      client.endTransaction();
      String reason = error.startsWith("ERR ") ? error.substring("ERR ".length()) : error;
      client.reply().error("EXECABORT Transaction discarded because of: " + reason);
      return;
    }
    if (client.inMulti) {
      client.transaction.doom();
    }
    client.reply().error(error);
  }

  private static boolean isExec(Client client, Command command) {
    return client.inMulti && command.has(Flags.NOT_QUEUED) && command.name().equals("exec");
  }

  /** CLIENT REPLY. The confirmations of subscriptions are pushes, which it does not hold back. */
  private static void silence(Client client, @Nullable Command command, int mark) {
    if (command == null || !command.has(Flags.PUBSUB) || !command.has(Flags.WHILE_SUBSCRIBED)) {
      client.reply().writer().truncate(mark);
    }
    client.setReplyMode(
        switch (client.replyMode()) {
          case SKIP -> Client.ReplyMode.SKIP_ONE;
          case SKIP_ONE, ON -> Client.ReplyMode.ON;
          case OFF -> Client.ReplyMode.OFF;
        });
  }
}

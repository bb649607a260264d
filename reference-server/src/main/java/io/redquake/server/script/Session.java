package io.redquake.server.script;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.HeapBudget;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Admission;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.Flags;
import io.redquake.server.dispatch.Link;
import io.redquake.server.dispatch.Propagation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The script that is running: what it may do, and how it is stopped. There is one at a time. */
final class Session {
  // Effects up to the first size always fit, and those past the second never do.
  private static final int SMALL_EFFECTS_BYTES = 1 << 20;
  private static final int MAX_EFFECTS_BYTES = 1 << 30;

  private final Server server;
  private final Admission admission;
  private final Setting<Long> busyAfterMillis;
  private @Nullable Client client;
  private boolean deniesCommands = true;

  // These outlast a run, so that the next one by the same caller stores no reference.
  private @Nullable Call caller;
  private @Nullable Script script;

  private boolean running;
  private boolean function;
  private boolean readOnly;
  private boolean allowsOom;
  private boolean wrote;
  private boolean busy;
  private boolean killed;

  Session(Server server) {
    this.server = server;
    this.admission = server.dispatcher().admission();
    this.busyAfterMillis =
        server
            .config()
            .number("busy-reply-threshold", 5_000, 0, Long.MAX_VALUE)
            .alias("lua-time-limit");
  }

  /** The client as which scripts run commands. */
  Client client() {
    if (client == null) {
      client = server.clients().internal();
    }
    return client;
  }

  boolean isRunning() {
    return running;
  }

  boolean isFunction() {
    return function;
  }

  Call caller() {
    return Objects.requireNonNull(caller);
  }

  Script script() {
    return Objects.requireNonNull(script);
  }

  long elapsedMillis() {
    return System.currentTimeMillis() - server.keyspace().nowMillis();
  }

  /** Whether scripts are kept from commands such as DEBUG, as they are unless a test says so. */
  void denyCommands(boolean deny) {
    deniesCommands = deny;
  }

  /** Throws if the script's flags do not let it run now. */
  @SuppressWarnings("ReferenceEquality")
  void begin(Call call, Script started, boolean isFunction, boolean readOnlyCommand) {
    readOnly = readOnlyCommand;
    allowsOom = false;
    String stale = admission.staleRefusal();
    if (stale != null && !started.has(ScriptFlag.ALLOW_STALE)) {
      throw new CommandException(stale);
    }
    if (started.declaresFlags()) {
      admit(started);
    }
    if (caller != call || script != started) {
      caller = call;
      script = started;
    }
    if (client().db() != call.db()) {
      client().select(call.db());
    }
    client().reply().setResp3(false);
    function = isFunction;
    wrote = false;
    killed = false;
    running = true;
  }

  private void admit(Script started) {
    allowsOom = started.has(ScriptFlag.ALLOW_OOM);
    if (started.has(ScriptFlag.NO_WRITES)) {
      readOnly = true;
      return;
    }
    String refusal = writeRefusal(!allowsOom);
    if (refusal != null) {
      throw new CommandException(refusal);
    }
    if (readOnly) {
      throw new CommandException(
          "ERR Can not execute a script with write flag using *_ro command.");
    }
  }

  void end() {
    running = false;
    server.propagation().setTargets(Propagation.TO_ALL);
    if (busy) {
      busy = false;
      admission.setBusy(null);
    }
  }

  /** Runs a command for the script; its reply, or why it was refused, is in {@link #client()}. */
  void execute(Arguments words) {
    Client as = client();
    Command command = server.commands().find(words);
    if (command == null) {
      as.reply().error("ERR Unknown Redis command called from script");
      return;
    }
    String refusal = refusal(command, words.count());
    if (refusal != null) {
      command.stats().rejected++;
      as.reply().error(refusal);
      return;
    }
    wrote |= command.has(Flags.WRITE);
    server.dispatcher().execute(as, command, words);
  }

  private @Nullable String refusal(Command command, int words) {
    if (!command.accepts(words)) {
      return "ERR Wrong number of args calling Redis command from script";
    }
    if (command.has(Flags.NO_SCRIPT) && deniesCommands) {
      return "ERR This Redis command is not allowed from script";
    }
    if (admission.staleRefusal() != null && !command.has(Flags.STALE)) {
      return "ERR Can not execute the command on a stale replica";
    }
    if (readOnly && command.has(Flags.WRITE | Flags.MAY_REPLICATE)) {
      return "ERR Write commands are not allowed from read-only scripts.";
    }
    if (command.has(Flags.WRITE | Flags.MAY_REPLICATE) && !effectsFitHeap()) {
      return "OOM the Java heap has no room to log more of this script's changes.";
    }
    // After its first write a script may go on, so that it is not left half done.
    if (command.has(Flags.WRITE) && !wrote) {
      return writeRefusal(!allowsOom && command.has(Flags.DENY_OOM));
    }
    return null;
  }

  /** They are held until the script ends, then copied; a server that cannot do that must stop. */
  private boolean effectsFitHeap() {
    long bytes = server.propagation().unitBytes();
    return bytes <= SMALL_EFFECTS_BYTES
        || (bytes <= MAX_EFFECTS_BYTES
            && server.keyspace().bytesOccupied() + 4 * bytes <= HeapBudget.CEILING_BYTES);
  }

  private @Nullable String writeRefusal(boolean needsMemory) {
    if (server.keyspace().isLoading()) {
      return null;
    }
    return needsMemory && admission.isOutOfMemory()
        ? Admission.OUT_OF_MEMORY
        : admission.writeRefusal();
  }

  /** Asked now and then while Lua runs. Past the time limit, other clients are told BUSY here. */
  boolean shouldStop() {
    // Or the script's next command would be charged with all the time since its last.
    server.dispatcher().refreshTime();
    if (!busy) {
      long limit = busyAfterMillis.get();
      if (limit == 0 || elapsedMillis() < limit || server.keyspace().isLoading()) {
        return false;
      }
      busy = true;
      admission.setBusy(busyError());
      server
          .log()
          .warning(
              "Script %s has run for %d ms; %s can end it"
                  .formatted(script().name(), elapsedMillis(), killCommand()));
    }
    server.loop().serveWhileBusy();
    Link link = caller().client().link();
    if (server.loop().isStopping() && link != null) {
      // What the script has done will not be logged, so nothing may be acknowledged.
      link.close();
    }
    return killed || server.loop().isStopping();
  }

  /** SCRIPT KILL or FUNCTION KILL. */
  void kill(Call call, boolean asFunction) {
    if (!running) {
      throw new CommandException("NOTBUSY No scripts in execution right now.");
    }
    if (wrote) {
      throw new CommandException(
          "UNKILLABLE Sorry the script already executed write commands against the dataset. You"
              + " can either wait the script termination or kill the server in a hard way using"
              + " the SHUTDOWN NOSAVE command.");
    }
    if (asFunction != function) {
      throw new CommandException(busyError());
    }
    killed = true;
    call.reply().ok();
  }

  String busyError() {
    return "BUSY Redis is busy running a script. You can only call "
        + killCommand()
        + " or SHUTDOWN NOSAVE.";
  }

  private String killCommand() {
    return function ? "FUNCTION KILL" : "SCRIPT KILL";
  }
}

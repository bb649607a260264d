package io.redquake.server.script;

import static io.redquake.server.dispatch.Flags.MAY_REPLICATE;
import static io.redquake.server.dispatch.Flags.NO_MANDATORY_KEYS;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.SKIP_MONITOR;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.command.InfoSections;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Monitors;
import io.redquake.server.script.lua.HostFunction;
import io.redquake.server.script.lua.LuaVm;
import java.util.function.BooleanSupplier;

/** Plugs scripts and functions into a server. Lua itself is loaded when the first one arrives. */
public final class Scripting {
  /** Above this, Lua 5.1 would run into its own limit on a table's size first. */
  private static final long MAX_MEMORY_BYTES = 1L << 30;

  /**
   * The heap is sized by the machine's or container's memory, which both states must fit in too.
   */
  private static final long DEFAULT_MEMORY_BYTES =
      Math.clamp(Runtime.getRuntime().maxMemory() / 4, 32L << 20, MAX_MEMORY_BYTES);

  interface Runner {
    void run(Call call, boolean readOnly);
  }

  private final Server server;
  private final Session session;
  private final RedisTable redis;
  private final Setting<Long> memoryLimit;
  private final EvalCommands scripts = new EvalCommands(this);
  private final Libraries libraries = new Libraries(this);

  private Scripting(Server server) {
    this.server = server;
    session = new Session(server);
    redis = new RedisTable(server, session);
    memoryLimit =
        server.config().memory("lua-memory-limit", DEFAULT_MEMORY_BYTES, 1 << 20, MAX_MEMORY_BYTES);
  }

  /** Returns the function libraries, which are saved with the keys. */
  public static Libraries register(Server server) {
    Scripting scripting = new Scripting(server);
    CommandTable.Family family = server.commands().family("scripting");
    scripting.scripts.register(family);
    new FunctionCommands(scripting, server.keyspace()).register(family);
    server.info().add("Memory", scripting::describe);
    server
        .debug()
        .add(
            "set-disable-deny-scripts",
            3,
            "<0|1> With 1, scripts may call the commands that are kept from them.",
            call -> {
              scripting.session.denyCommands(call.longAt(2) == 0);
              call.reply().ok();
            });
    server.lifecycle().onClose(scripting.scripts::clear);
    server.lifecycle().onClose(scripting.libraries::clear);
    return scripting.libraries;
  }

  Session session() {
    return session;
  }

  Libraries libraries() {
    return libraries;
  }

  /** Adds a command that runs Lua, and its read-only form. */
  void addRunner(CommandTable.Family family, String name, Runner runner) {
    int flags = NO_SCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS;
    family.add(name, -3, flags | MAY_REPLICATE, call -> run(call, runner, false)).countedKeys(2);
    family.add(name + "_ro", -3, flags | READONLY, call -> run(call, runner, true)).countedKeys(2);
  }

  private void run(Call call, Runner runner, boolean readOnly) {
    requireIdle();
    Monitors monitors = server.dispatcher().monitors();
    if (!monitors.isEmpty()) {
      monitors.show(call);
    }
    runner.run(call, readOnly);
  }

  /** Lua is not entered twice, even where DEBUG lets scripts call every command. */
  void requireIdle() {
    if (session.isRunning()) {
      throw new CommandException("ERR This Redis command is not allowed from script");
    }
  }

  Engine newScriptEngine() {
    LuaVm lua =
        new LuaVm(
            "user_script",
            memoryLimit::get,
            session::shouldStop,
            vm -> {
              redis.push(vm);
              RedisTable.addEvalExtras(vm);
              vm.stack().pushTable(0, 0);
            });
    return new Engine(lua, session, false);
  }

  Engine newFunctionEngine(HostFunction register, BooleanSupplier loadedTooLong) {
    // A saved library loaded in time once; a slow machine must not make it unloadable.
    BooleanSupplier shouldStop =
        () ->
            session.isRunning()
                ? session.shouldStop()
                : !server.keyspace().isLoading() && loadedTooLong.getAsBoolean();
    LuaVm lua =
        new LuaVm(
            "user_function",
            memoryLimit::get,
            shouldStop,
            vm -> {
              redis.push(vm);
              redis.pushBasics(vm);
              vm.define("register_function", register);
            });
    return new Engine(lua, session, true);
  }

  private void describe(InfoSections.Fields fields) {
    long librarySourceBytes = libraries.sources().stream().mapToLong(code -> code.length).sum();
    fields
        .add("used_memory_lua", scripts.usedBytes())
        .add("used_memory_vm_eval", scripts.usedBytes())
        .add("used_memory_scripts_eval", scripts.sourceBytes())
        .add("number_of_cached_scripts", scripts.count())
        .add("number_of_functions", libraries.functionCount())
        .add("number_of_libraries", libraries.all().size())
        .add("used_memory_vm_functions", libraries.usedBytes())
        .add("used_memory_vm_total", scripts.usedBytes() + libraries.usedBytes())
        .add("used_memory_functions", librarySourceBytes)
        .add("used_memory_scripts", scripts.sourceBytes() + librarySourceBytes);
  }
}

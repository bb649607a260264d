package io.redquake.server.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.protocol.script.Sha1;
import io.redquake.server.Server;
import io.redquake.server.base.Log;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.ArgumentsBuilder;
import io.redquake.server.dispatch.Propagation;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.number.Doubles;
import io.redquake.server.script.lua.HostFunction;
import io.redquake.server.script.lua.LuaError;
import io.redquake.server.script.lua.LuaStack;
import io.redquake.server.script.lua.LuaVm;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions and constants of the {@code redis} table. */
final class RedisTable {
  private static final List<Log.Level> LOG_LEVELS =
      List.of(Log.Level.DEBUG, Log.Level.VERBOSE, Log.Level.NOTICE, Log.Level.WARNING);
  private static final String WRONG_ARGUMENTS = "ERR wrong number or type of arguments";

  /** Only the first of a run is tried, which keeps the search linear. */
  private static final Pattern OUTER_LINE_ENDS =
      Pattern.compile("^[\r\n]++|(?<![\r\n])[\r\n]++\\z");

  private static final int KEPT_REPLY_BYTES = 64 * 1024;

  /** Whole numbers up to this are passed to commands as integers, as in Redis. */
  private static final double MAX_INTEGER_ARGUMENT = 0x1p62;

  private final Server server;
  private final Session session;
  private final ArgumentsBuilder words = new ArgumentsBuilder();
  private final ReplyToLua replies = new ReplyToLua();
  private final byte[] digits = new byte[Doubles.MAX_LENGTH];

  RedisTable(Server server, Session session) {
    this.server = server;
    this.session = session;
  }

  /** Pushes the part of the table that a function library has while it loads. */
  void pushBasics(LuaVm vm) {
    LuaStack lua = vm.stack();
    lua.pushTable(0, 0);
    vm.define("log", this::log);
    for (int level = 0; level < LOG_LEVELS.size(); level++) {
      constant(lua, "LOG_" + LOG_LEVELS.get(level), level);
    }
    lua.push(Server.REDIS_VERSION);
    lua.setField("REDIS_VERSION");
    int version = 0;
    for (String part : Server.REDIS_VERSION.split("\\.", -1)) {
      version = version << 8 | Integer.parseInt(part);
    }
    constant(lua, "REDIS_VERSION_NUM", version);
  }

  void push(LuaVm vm) {
    pushBasics(vm);
    vm.define("call", lua -> call(lua) ? HostFunction.RAISE : 1);
    vm.define("pcall", this::protectedCall);
    vm.define("setresp", this::setProtocol);
    vm.define("set_repl", this::setTargets);
    vm.define("sha1hex", RedisTable::sha1Hex);
    vm.define("error_reply", RedisTable::errorReply);
    vm.define("status_reply", RedisTable::statusReply);
    vm.define("acl_check_cmd", this::checkCommand);
    constant(vm.stack(), "REPL_NONE", 0);
    constant(vm.stack(), "REPL_AOF", Propagation.TO_LOG);
    constant(vm.stack(), "REPL_SLAVE", Propagation.TO_REPLICAS);
    constant(vm.stack(), "REPL_REPLICA", Propagation.TO_REPLICAS);
    constant(vm.stack(), "REPL_ALL", Propagation.TO_ALL);
  }

  /** Adds what only EVAL has. Effects are always what is logged, and no debugger is attached. */
  static void addEvalExtras(LuaVm vm) {
    vm.define("replicate_commands", lua -> result(lua, true));
    vm.define("breakpoint", lua -> result(lua, false));
    vm.define("debug", lua -> 0);
  }

  private static void constant(LuaStack lua, String name, int value) {
    lua.push(value);
    lua.setField(name);
  }

  private static int result(LuaStack lua, boolean value) {
    lua.push(value);
    return 1;
  }

  private int protectedCall(LuaStack lua) {
    call(lua);
    return 1;
  }

  /** Pushes the command's reply, and returns whether that is an error. */
  private boolean call(LuaStack lua) {
    Arguments command = readCommand(lua);
    if (command == null) {
      return true;
    }
    Reply reply = session.client().reply();
    RespWriter resp = reply.writer();
    try {
      session.execute(command);
      return replies.push(lua, resp, reply.isResp3());
    } finally {
      resp.clearAndShrink(KEPT_REPLY_BYTES);
    }
  }

  /** Returns null, having pushed an error, if the arguments are no command. */
  private @Nullable Arguments readCommand(LuaStack lua) {
    requireRunning();
    int count = lua.top();
    if (count == 0) {
      ReplyToLua.pushError(lua, "ERR Please specify at least one argument for this redis lib call");
      return null;
    }
    words.clear();
    for (int i = 1; i <= count; i++) {
      int type = lua.type(i);
      if (type == LuaStack.STRING) {
        int at = words.reserve(lua.stringLength(i));
        lua.copyString(i, words.buffer(), at);
      } else if (type == LuaStack.NUMBER) {
        addNumber(lua.toNumber(i));
      } else {
        ReplyToLua.pushError(
            lua, "ERR Lua redis lib command arguments must be strings or integers");
        return null;
      }
    }
    return words.build();
  }

  private void addNumber(double number) {
    if (number == (double) (long) number && Math.abs(number) <= MAX_INTEGER_ARGUMENT) {
      words.add((long) number);
    } else {
      words.add(digits, 0, Doubles.write(number, digits, 0));
    }
  }

  /** The one user may run everything. */
  private int checkCommand(LuaStack lua) {
    Arguments command = readCommand(lua);
    if (command == null) {
      return HostFunction.RAISE;
    }
    if (server.commands().find(command) == null) {
      throw LuaError.reply("ERR Invalid command passed to redis.acl_check_cmd()");
    }
    return result(lua, true);
  }

  private int setProtocol(LuaStack lua) {
    int version = onlyNumber(lua, "setresp");
    if (version != 2 && version != 3) {
      throw LuaError.reply("ERR RESP version must be 2 or 3.");
    }
    session.client().reply().setResp3(version == 3);
    return 0;
  }

  private int setTargets(LuaStack lua) {
    int targets = onlyNumber(lua, "set_repl");
    if ((targets & ~Propagation.TO_ALL) != 0) {
      throw LuaError.reply(
          "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
    }
    server.propagation().setTargets(targets);
    return 0;
  }

  private int onlyNumber(LuaStack lua, String function) {
    requireRunning();
    if (lua.top() != 1) {
      throw LuaError.reply("ERR redis." + function + "() requires one argument.");
    }
    return (int) lua.toNumber(1);
  }

  private void requireRunning() {
    if (!session.isRunning()) {
      throw LuaError.reply("ERR Only a running script may do this");
    }
  }

  private int log(LuaStack lua) {
    if (lua.top() < 2) {
      throw LuaError.reply("ERR redis.log() requires two arguments or more.");
    }
    if (!lua.isNumber(1)) {
      throw LuaError.reply("ERR First argument must be a number (log level).");
    }
    int level = (int) lua.toNumber(1);
    if (level < 0 || level >= LOG_LEVELS.size()) {
      throw LuaError.reply("ERR Invalid debug level.");
    }
    StringJoiner message = new StringJoiner(" ");
    for (int i = 2; i <= lua.top(); i++) {
      if (lua.isString(i)) {
        message.add(new String(lua.toBytes(i), UTF_8));
      }
    }
    server.log().write(LOG_LEVELS.get(level), message.toString());
    return 0;
  }

  private static int sha1Hex(LuaStack lua) {
    if (lua.top() != 1) {
      throw LuaError.reply("ERR wrong number of arguments");
    }
    lua.push(Sha1.hex(lua.toBytes(1)));
    return 1;
  }

  private static int errorReply(LuaStack lua) {
    String text = hasOneString(lua) ? lua.toText(1) : WRONG_ARGUMENTS;
    String[] parts = text.substring(text.startsWith("-") ? 1 : 0).split(" ", 2);
    String code = parts.length == 1 ? "ERR" : parts[0];
    ReplyToLua.pushError(
        lua, code + " " + OUTER_LINE_ENDS.matcher(parts[parts.length - 1]).replaceAll(""));
    return 1;
  }

  private static int statusReply(LuaStack lua) {
    if (hasOneString(lua)) {
      lua.wrapInTable("ok");
    } else {
      ReplyToLua.pushError(lua, WRONG_ARGUMENTS);
    }
    return 1;
  }

  private static boolean hasOneString(LuaStack lua) {
    return lua.top() == 1 && lua.type(1) == LuaStack.STRING;
  }
}

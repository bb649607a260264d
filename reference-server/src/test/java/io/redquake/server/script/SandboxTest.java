package io.redquake.server.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.EmbeddedServer;
import io.redquake.server.TestClient;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts that go wrong get an error, and the server goes on as before. */
class SandboxTest {
  private static EmbeddedServer server;
  private static TestClient client;

  @BeforeAll
  static void start() {
    server = EmbeddedServer.start("--lua-memory-limit", "8mb", "--loglevel", "nothing");
    client = new TestClient(server.port());
  }

  @AfterAll
  static void stop() {
    client.close();
    server.close();
  }

  @AfterEach
  void scriptsStillRun() {
    client.run("CONFIG SET busy-reply-threshold 5000");
    assertThat(eval("return ('a'):rep(2) .. redis.call('ping').ok .. #_G")).isEqualTo("aaPONG0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io",
        "os",
        "debug",
        "package",
        "require",
        "module",
        "dofile",
        "loadfile",
        "print",
        "java",
        "newproxy",
        "getfenv",
        "setfenv"
      })
  void filesTheSystemAndJavaAreOutOfReach(String name) {
    assertThat(eval("return " + name)).asString().contains("nonexistent global variable");
    assertThat(eval("return loadstring('return " + name + "')()"))
        .asString()
        .contains("nonexistent global");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "getmetatable('').__index.rep = nil",
        "getmetatable('').__index = nil",
        "loadstring('type = nil')()",
        "select(2, pairs(string)).rep = nil",
        "rawget(_G, 'redis').call = nil",
        "table.insert(_G, 1)",
        "KEYS = nil"
      })
  void whatScriptsShareCannotBeChanged(String script) {
    assertThat(eval(script)).asString().contains("Attempt to modify a readonly table");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ARGV[1] = {}",
        "ARGV[1] = nil",
        "ARGV[2] = 'more'",
        "ARGV.field = 'more'",
        "setmetatable(ARGV, {__index = function() return 'more' end})"
      })
  void whatAScriptDoesToItsArgumentsIsGoneForTheNext(String change) {
    client.call("EVAL", change, 0, "old");
    assertThat(client.call("EVAL", "return {ARGV[1], ARGV[2] or ARGV.field}", 0, "new"))
        .isEqualTo(List.of("new"));
  }

  @Test
  void bytecodeIsNeverLoaded() {
    String dump = "string.dump(function() return 1 end)";
    assertThat(eval("return select(2, loadstring(" + dump + "))")).asString().contains("binary");
    assertThat(eval("return select(2, load(" + dump + ":gmatch('.')))"))
        .asString()
        .contains("binary");
    assertThat(eval("\033Lua")).asString().contains("binary");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          local s = 'x' while true do s = s .. s end                                | not enough memory
          return ('x'):rep(2^31 - 1)                                                | not enough memory
          local t = {} for i = 1, 1e9 do t[i] = i end                               | not enough memory
          local t = {} for i = 1, 1e9 do t[i] = redis.call('echo', i .. ('x'):rep(999)) end | not enough memory
          local t = {} for i = 1, 60 do t = {t, t} end return cjson.encode(t)       | not enough memory
          local t = {('x'):rep(999)} for i = 1, 60 do t = {t, t} end return t       | not enough memory
          return #cjson.decode('[' .. ('{},'):rep(500000) .. '1]')                  | not enough memory
          local function f() redis.call('ping') return 1 + f() end return f()       | stack overflow
          local function f() pcall(redis.call) return 1 + f() end return f()        | on @user_script:1
          local function f() redis.call('ping') return (('a'):gsub('a', f)) end f() | stack overflow
          local function f() return 1 + coroutine.wrap(f)() end return f()          | stack overflow
          return cmsgpack.unpack(('\\145'):rep(100000))                             | stack overflow
          local j = cjson.new() j.decode_max_depth(1e9) j.decode(('['):rep(100000)) | too many nested
          return ('a'):rep(300000):find(('a?'):rep(300000))                         | pattern too complex
          return unpack({}, -2, 2^31 - 1)                                           | too many results
          return assert(loadstring(('('):rep(100000)))                              | too many syntax levels
          """)
  void recursionAndAllocationEndInAnError(String script, String error) {
    assertThat(eval(script)).asString().startsWith("-ERR").contains(error);
    assertThat(Long.parseLong(client.info("used_memory_lua"))).isLessThan(1 << 20);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do pcall(redis.call, 'nothing') end",
        "local function f() while true do end end xpcall(f, f)",
        "local function f(n) while true do if n > 0 then pcall(coroutine.wrap(f), n - 1) end end end f(5)"
      })
  void everyEndlessScriptCanBeKilled(String script) {
    client.run("CONFIG SET busy-reply-threshold 10");
    try (TestClient runner = new TestClient(server.port())) {
      runner.send("EVAL", script, 0);
      awaitBusy(client);
      assertThat(client.run("FUNCTION KILL")).asString().startsWith("-BUSY");
      assertThat(client.run("SCRIPT KILL")).isEqualTo("OK");
      assertThat(runner.read()).asString().contains("killed by user", "@user_script:1");
    }
    assertThat(client.run("SCRIPT KILL")).asString().startsWith("-NOTBUSY");
  }

  /** The check for time comes every 100,000 instructions, wherever in loading those end. */
  @Test
  void librariesLoadAnyNumberOfTimes() {
    String library = "#!lua name=again\nredis.register_function('f', function() return 1 end)";
    for (int i = 0; i < 20_000; i++) {
      client.send("FUNCTION", "LOAD", "REPLACE", library);
    }
    for (int i = 0; i < 20_000; i++) {
      assertThat(client.read()).isEqualTo("again");
    }
    assertThat(Long.parseLong(client.info("used_memory_vm_functions"))).isLessThan(200_000);
  }

  @Test
  void aLibraryThatNeverFinishesLoadingIsRefused() {
    assertThat(client.call("FUNCTION", "LOAD", "#!lua name=slow\nwhile true do end"))
        .asString()
        .contains("FUNCTION LOAD timeout");
  }

  private static void awaitBusy(TestClient other) {
    Object reply = "PONG";
    while (reply.equals("PONG")) {
      reply = other.run("PING");
    }
    assertThat(reply).asString().startsWith("-BUSY");
  }

  private static Object eval(String script) {
    return client.call("EVAL", script, 0);
  }
}

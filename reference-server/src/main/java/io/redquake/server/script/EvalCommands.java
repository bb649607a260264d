package io.redquake.server.script;

import static io.redquake.server.dispatch.Flags.ALLOW_BUSY;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.protocol.script.Sha1;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** EVAL, EVALSHA and SCRIPT, with the cache of scripts. */
final class EvalCommands {
  private static final String NO_SUCH_SCRIPT = "NOSCRIPT No matching script. Please use EVAL.";
  private static final int SHA_LENGTH = 40;

  private final Scripting scripting;
  private final Map<Slice, Script> bySha = new HashMap<>();

  /** Spares EVAL the SHA-1 of a script that it has seen. */
  private final Map<Slice, Script> bySource = new HashMap<>();

  private long sourceBytes;
  private @Nullable Engine engine;

  EvalCommands(Scripting scripting) {
    this.scripting = scripting;
  }

  void register(CommandTable.Family family) {
    scripting.addRunner(family, "eval", this::eval);
    scripting.addRunner(family, "evalsha", this::evalSha);
    Command script = family.container("script");
    script
        .sub("load", 3, NO_SCRIPT | STALE, call -> call.reply().bulk(load(call.arg(2)).name()))
        .help("<script>", "Compile a script and keep it, without running it.");
    script
        .sub("exists", -3, NO_SCRIPT, this::exists)
        .help("<sha1> [<sha1> ...]", "Say which of these scripts are kept.");
    script.sub("flush", -2, NO_SCRIPT, this::flush).help("[ASYNC|SYNC]", "Forget all scripts.");
    script
        .sub("kill", 2, NO_SCRIPT | ALLOW_BUSY, call -> scripting.session().kill(call, false))
        .help("", "End the running script, unless it has written.");
  }

  int count() {
    return bySha.size();
  }

  long sourceBytes() {
    return sourceBytes;
  }

  long usedBytes() {
    return engine == null ? 0 : engine.usedBytes();
  }

  void clear() {
    bySha.clear();
    bySource.clear();
    sourceBytes = 0;
    if (engine != null) {
      engine.close();
      engine = null;
    }
  }

  private void eval(Call call, boolean readOnly) {
    int keys = Engine.keyCount(call, call.longAt(2));
    engine().run(call, load(call.arg(1)), keys, readOnly);
  }

  private void evalSha(Call call, boolean readOnly) {
    if (call.length(1) != SHA_LENGTH) {
      throw new CommandException(NO_SUCH_SCRIPT);
    }
    int keys = Engine.keyCount(call, call.longAt(2));
    Script script = find(call.arg(1));
    if (script == null) {
      throw new CommandException(NO_SUCH_SCRIPT);
    }
    engine().run(call, script, keys, readOnly);
  }

  private void exists(Call call) {
    call.reply().array(call.count() - 2L);
    for (int i = 2; i < call.count(); i++) {
      call.reply().integer(find(call.arg(i)) != null);
    }
  }

  private void flush(Call call) {
    if (!call.endsWithFlushMode(2)) {
      throw new CommandException("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
    }
    scripting.requireIdle();
    clear();
    call.reply().ok();
  }

  private @Nullable Script find(Slice sha) {
    Script script = bySha.get(sha);
    return script != null ? script : bySha.get(Slice.of(sha.toString().toLowerCase(Locale.ROOT)));
  }

  private Script load(Slice source) {
    Script known = bySource.get(source);
    if (known != null) {
      return known;
    }
    scripting.requireIdle();
    byte[] code = source.toByteArray();
    Shebang shebang =
        Shebang.of(code, "ERR Invalid script shebang", "ERR Invalid engine in script shebang");
    Set<ScriptFlag> flags = shebang == null ? EnumSet.noneOf(ScriptFlag.class) : flags(shebang);
    int start = shebang == null ? 0 : shebang.end();
    int reference = engine().compile(code, start, "ERR Error compiling script (new function): ");
    Script script = new Script(Sha1.hex(code), reference, shebang != null, flags, null);
    bySha.put(Slice.of(script.name()), script);
    bySource.put(Slice.of(code), script);
    sourceBytes += code.length;
    return script;
  }

  private static Set<ScriptFlag> flags(Shebang shebang) {
    if (!shebang.engine().equals("lua")) {
      throw new CommandException("ERR Unexpected engine in script shebang: #!" + shebang.engine());
    }
    Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
    for (String option : shebang.options()) {
      if (!option.startsWith("flags=")) {
        throw new CommandException("ERR Unknown lua shebang option: " + option);
      }
      String list = option.substring("flags=".length());
      for (String label : list.isEmpty() ? new String[0] : list.split(",", -1)) {
        ScriptFlag flag = ScriptFlag.named(label);
        if (flag == null) {
          throw new CommandException("ERR Unexpected flag in script shebang: " + label);
        }
        flags.add(flag);
      }
    }
    return flags;
  }

  private Engine engine() {
    if (engine == null) {
      engine = scripting.newScriptEngine();
    }
    return engine;
  }
}

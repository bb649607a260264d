package io.redquake.server.script;

import static io.redquake.server.dispatch.Flags.ALLOW_BUSY;
import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.protocol.rdb.Payload;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Glob;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.script.Libraries.Policy;
import io.redquake.server.store.Keyspace;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** FCALL and FUNCTION. */
final class FunctionCommands {
  private static final String ENGINE = "LUA";

  private final Scripting scripting;
  private final Libraries libraries;
  private final Keyspace keyspace;

  FunctionCommands(Scripting scripting, Keyspace keyspace) {
    this.scripting = scripting;
    this.libraries = scripting.libraries();
    this.keyspace = keyspace;
  }

  void register(CommandTable.Family family) {
    scripting.addRunner(family, "fcall", this::call);
    Command function = family.container("function");
    function
        .sub("load", -3, WRITE | DENY_OOM | NO_SCRIPT, this::load)
        .help("[REPLACE] <code>", "Add a library, and return its name.");
    function.sub("delete", 3, WRITE | NO_SCRIPT, this::delete).help("<name>", "Remove a library.");
    function
        .sub("flush", -2, WRITE | NO_SCRIPT, this::flush)
        .help("[ASYNC|SYNC]", "Remove all libraries.");
    function
        .sub("list", -2, NO_SCRIPT, this::list)
        .help("[LIBRARYNAME <pattern>] [WITHCODE]", "Describe libraries and their functions.");
    function
        .sub("stats", 2, NO_SCRIPT | ALLOW_BUSY, this::stats)
        .help("", "Show the running function, and count libraries and functions.");
    function
        .sub("kill", 2, NO_SCRIPT | ALLOW_BUSY, call -> scripting.session().kill(call, true))
        .help("", "End the running function, unless it has written.");
    function.sub("dump", 2, NO_SCRIPT, this::dump).help("", "Return all libraries as a payload.");
    function
        .sub("restore", -3, WRITE | DENY_OOM | NO_SCRIPT, this::restore)
        .help("<payload> [APPEND|REPLACE|FLUSH]", "Add the libraries of a payload.");
  }

  private void call(Call call, boolean readOnly) {
    Script function = libraries.function(call.arg(1));
    if (function == null) {
      throw new CommandException("ERR Function not found");
    }
    int keys = Engine.keyCount(call, call.longAt(2, "ERR Bad number of keys provided"));
    libraries.engine().run(call, function, keys, readOnly);
  }

  private void load(Call call) {
    int last = call.count() - 1;
    for (int i = 2; i < last; i++) {
      if (!call.is(i, "replace")) {
        throw new CommandException("ERR Unknown option given: " + call.text(i));
      }
    }
    String name = libraries.load(call.bytes(last), last > 2);
    keyspace.addDirty(1);
    call.reply().bulk(name);
  }

  private void delete(Call call) {
    scripting.requireIdle();
    if (!libraries.delete(call.text(2))) {
      throw new CommandException("ERR Library not found");
    }
    changed(call);
  }

  private void flush(Call call) {
    if (call.count() > 3) {
      throw call.subcommandSyntax();
    }
    if (!call.endsWithFlushMode(2)) {
      throw new CommandException("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
    }
    scripting.requireIdle();
    libraries.clear();
    changed(call);
  }

  private void dump(Call call) {
    Payload.Content content =
        writer -> {
          for (byte[] source : libraries.sources()) {
            writer.functionLibrary(source);
          }
        };
    call.reply().bulk(Payload.write(true, content));
  }

  private void restore(Call call) {
    if (call.count() > 4) {
      throw call.subcommandSyntax();
    }
    Policy policy =
        switch (call.count() == 4 ? call.text(3).toLowerCase(Locale.ROOT) : "append") {
          case "append" -> Policy.APPEND;
          case "replace" -> Policy.REPLACE;
          case "flush" -> Policy.FLUSH;
          default ->
              throw new CommandException(
                  "ERR Wrong restore policy given, value should be either FLUSH, APPEND or"
                      + " REPLACE.");
        };
    byte[] payload = call.bytes(2);
    if (!Payload.isIntact(payload)) {
      throw new CommandException("ERR DUMP payload version or checksum are wrong");
    }
    scripting.requireIdle();
    try {
      libraries.add(Payload.readFunctionLibraries(payload), policy);
    } catch (IOException damaged) {
      throw new CommandException("ERR " + damaged.getMessage());
    }
    changed(call);
  }

  private void changed(Call call) {
    keyspace.addDirty(1);
    call.reply().ok();
  }

  private void list(Call call) {
    boolean withCode = false;
    String pattern = null;
    for (int i = 2; i < call.count(); i++) {
      if (!withCode && call.is(i, "withcode")) {
        withCode = true;
      } else if (pattern != null || !call.is(i, "libraryname")) {
        throw new CommandException("ERR Unknown argument " + call.text(i));
      } else if (++i == call.count()) {
        throw new CommandException("ERR library name argument was not given");
      } else {
        pattern = call.text(i);
      }
    }
    Slice glob = folded(pattern == null ? "*" : pattern);
    List<Library> matching =
        libraries.all().stream().filter(each -> Glob.matches(glob, folded(each.name()))).toList();
    call.reply().array(matching.size());
    for (Library library : matching) {
      describe(call.reply(), library, withCode);
    }
  }

  private static Slice folded(String text) {
    return Slice.of(text.toLowerCase(Locale.ROOT));
  }

  private static void describe(Reply reply, Library library, boolean withCode) {
    reply.map(withCode ? 4 : 3);
    field(reply, "library_name").bulk(library.name());
    field(reply, "engine").bulk(ENGINE);
    field(reply, "functions").array(library.functions().size());
    for (Script function : library.functions().values()) {
      String description = function.description();
      reply.map(3);
      field(reply, "name").bulk(function.name());
      field(reply, "description")
          .bulkOrNull(description == null ? null : Slice.of(description).bytes());
      field(reply, "flags").set(function.flags().size());
      function.flags().forEach(flag -> reply.status(flag.label()));
    }
    if (withCode) {
      field(reply, "library_code").bulk(library.source());
    }
  }

  private void stats(Call call) {
    Session session = scripting.session();
    if (session.isRunning() && !session.isFunction()) {
      throw new CommandException(session.busyError());
    }
    Reply reply = call.reply();
    reply.map(2);
    if (session.isRunning()) {
      field(reply, "running_script").map(3);
      field(reply, "name").bulk(session.script().name());
      session.caller().writeTo(field(reply, "command").writer());
      field(reply, "duration_ms").integer(session.elapsedMillis());
    } else {
      field(reply, "running_script").nullBulk();
    }
    field(reply, "engines").map(1);
    field(reply, ENGINE).map(2);
    field(reply, "libraries_count").integer(libraries.all().size());
    field(reply, "functions_count").integer(libraries.functionCount());
  }

  private static Reply field(Reply reply, String name) {
    reply.bulk(name);
    return reply;
  }
}

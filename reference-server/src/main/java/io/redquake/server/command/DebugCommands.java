package io.redquake.server.command;

import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.store.Entry;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** The subcommands of DEBUG, to which any feature may add. */
public final class DebugCommands {
  private record Subcommand(int arity, String help, Command.Handler handler) {}

  private final Map<String, Subcommand> subcommands = new TreeMap<>();
  private ToLongFunction<Entry> serializer = entry -> 0;

  /** The name is in lower case, and the arity counts both names. */
  public void add(String name, int arity, String help, Command.Handler handler) {
    subcommands.put(name, new Subcommand(arity, help, handler));
  }

  void handle(Call call) {
    if (call.count() == 2 && call.is(1, "help")) {
      call.reply().array(subcommands.size() + 1L);
      call.reply().status("DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
      subcommands.forEach(
          (name, known) -> call.reply().status(name.toUpperCase(Locale.ROOT) + ": " + known.help));
      return;
    }
    Subcommand subcommand = subcommands.get(call.text(1).toLowerCase(Locale.ROOT));
    if (subcommand == null || !Command.accepts(subcommand.arity, call.count())) {
      throw call.subcommandSyntax();
    }
    subcommand.handler.handle(call);
  }

  /** Sets how DEBUG OBJECT learns the size of a value in a dump file. */
  public void setSerializer(ToLongFunction<Entry> serializedLength) {
    serializer = serializedLength;
  }

  long serializedLength(Entry entry) {
    return serializer.applyAsLong(entry);
  }
}

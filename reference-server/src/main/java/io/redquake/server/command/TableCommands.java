package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.PUBSUB;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.STALE;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Glob;
import io.redquake.server.base.Slice;
import io.redquake.server.config.ConfigException;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.dispatch.Flags;
import io.redquake.server.dispatch.Reply;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** COMMAND: the command table, for clients. */
public final class TableCommands {
  private final CommandTable table;

  private TableCommands(CommandTable table) {
    this.table = table;
  }

  public static void register(Server server) {
    CommandTable table = server.commands();
    TableCommands commands = new TableCommands(table);
    int flags = LOADING | STALE;
    Command command = table.family("server").container("command", -1, flags, commands::info);
    command
        .sub("count", 2, flags, call -> call.reply().integer(table.all().size()))
        .help("", "The number of commands.");
    command
        .sub("list", -2, flags, commands::list)
        .help("[FILTERBY MODULE|ACLCAT|PATTERN <value>]", "The names of commands.");
    command
        .sub("info", -2, flags, commands::info)
        .help("[<name> ...]", "Arity, flags and key positions.");
    command
        .sub("docs", -2, flags, commands::docs)
        .help("[<name> ...]", "The group of each command.");
    command
        .sub("getkeys", -3, flags, commands::keys)
        .help("<command> [<arg> ...]", "The keys among a command's arguments.");
    server.config().directive("rename-command", commands::rename);
  }

  private void rename(List<String> words) {
    if (words.size() != 2 || !table.rename(words.get(0), words.get(1))) {
      throw new ConfigException("needs a command that exists and a name that is free");
    }
  }

  private void info(Call call) {
    if (call.count() <= 2) {
      describeAll(call.reply(), table.all());
      return;
    }
    call.reply().array(call.count() - 2);
    for (int i = 2; i < call.count(); i++) {
      Command command = table.find(call.text(i));
      if (command == null) {
        call.reply().nullBulk();
      } else {
        describe(call.reply(), command);
      }
    }
  }

  private static void describeAll(Reply reply, Collection<Command> commands) {
    reply.array(commands.size());
    commands.forEach(command -> describe(reply, command));
  }

  private static void describe(Reply reply, Command command) {
    reply.array(10);
    reply.bulk(command.name());
    reply.integer(command.arity());
    statusSet(reply, command.flagNames());
    reply.integer(command.firstKey());
    reply.integer(command.lastKey());
    reply.integer(command.keyStep());
    statusSet(reply, categories(command));
    // Neither tips nor key specifications, which serve cluster clients.
    reply.set(0);
    reply.set(0);
    describeAll(reply, command.subcommands());
  }

  private static void statusSet(Reply reply, List<String> words) {
    reply.set(words.size());
    words.forEach(reply::status);
  }

  /** The ACL categories that follow from flags and family. */
  private static List<String> categories(Command command) {
    String family =
        switch (command.family()) {
          case "generic" -> "keyspace";
          case "sorted-set" -> "sortedset";
          case "transactions" -> "transaction";
          case "server" -> "";
          default -> command.family();
        };
    return Stream.of(
            command.has(READONLY) ? "read" : "",
            command.has(WRITE) ? "write" : "",
            family,
            command.has(ADMIN) ? "admin" : "",
            command.has(FAST) ? "fast" : "slow",
            command.has(Flags.BLOCKING) ? "blocking" : "",
            command.has(ADMIN) ? "dangerous" : "")
        .filter(name -> !name.isEmpty())
        .map("@"::concat)
        .toList();
  }

  private void list(Call call) {
    List<Command> commands = table.allWithSubcommands();
    if (call.count() == 5 && call.is(2, "filterby")) {
      String value = call.text(4).toLowerCase(Locale.ROOT);
      commands.removeIf(command ->
          switch (call.text(3).toLowerCase(Locale.ROOT)) {
            case "module" -> true;
            case "aclcat" -> !categories(command).contains("@" + value);
            case "pattern" -> !Glob.matches(Slice.of(value), Slice.of(command.name()));
            default -> throw CommandException.syntax();
          });
    } else if (call.count() != 2) {
      throw CommandException.syntax();
    }
    call.reply().array(commands.size());
    commands.forEach(command -> call.reply().bulk(command.name()));
  }

  private void docs(Call call) {
    List<Command> named = new ArrayList<>();
    for (int i = 2; i < call.count(); i++) {
      Command command = table.find(call.text(i));
      if (command != null) {
        named.add(command);
      }
    }
    document(call.reply(), call.count() == 2 ? table.all() : named);
  }

  private static void document(Reply reply, Collection<Command> commands) {
    reply.map(commands.size());
    for (Command command : commands) {
      reply.bulk(command.name());
      reply.map(command.hasSubcommands() ? 3 : 2);
      reply.field("summary", command.summary());
      reply.field("group", command.family());
      if (command.hasSubcommands()) {
        reply.bulk("subcommands");
        document(reply, command.subcommands());
      }
    }
  }

  private void keys(Call call) {
    Arguments words = Arguments.of(IntStream.range(2, call.count()).mapToObj(call::arg).toArray());
    Command command = table.find(words);
    if (command == null) {
      throw new CommandException("ERR Invalid command specified");
    }
    if (command.has(PUBSUB) || (command.firstKey() == 0 && !command.has(Flags.MOVABLE_KEYS))) {
      throw new CommandException("ERR The command has no key arguments");
    }
    if (!command.accepts(words.count())) {
      throw new CommandException("ERR Invalid number of arguments specified for command");
    }
    int[] indexes = command.keyIndexes(words);
    if (indexes.length == 0 && !command.has(Flags.NO_MANDATORY_KEYS)) {
      throw new CommandException("ERR Invalid arguments specified for command");
    }
    call.reply().array(indexes.length);
    for (int index : indexes) {
      call.reply().bulk(words.arg(index));
    }
  }
}

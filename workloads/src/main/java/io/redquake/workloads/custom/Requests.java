package io.redquake.workloads.custom;

import io.redquake.workloads.kit.Routine;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads what a scenario tells the server to do: commands, a script or a function. */
final class Requests {
  private static final int MAX_COMMANDS = 10_000;

  /** After these a connection no longer gives one reply for each command, or is not the run's. */
  private static final Set<String> UNUSABLE =
      Set.of(
          "SUBSCRIBE",
          "PSUBSCRIBE",
          "SSUBSCRIBE",
          "UNSUBSCRIBE",
          "PUNSUBSCRIBE",
          "SUNSUBSCRIBE",
          "MONITOR",
          "SYNC",
          "PSYNC",
          "SELECT",
          "HELLO",
          "AUTH",
          "RESET",
          "QUIT",
          "CLIENT REPLY");

  private Requests() {}

  /** The expectation beside them is for the last. Only the operation itself may be a function. */
  static List<Request> read(Settings settings, Word.Scope scope, boolean isOperation) {
    List<List<Request>> forms = new ArrayList<>();
    settings
        .node("command")
        .ifPresent(node -> forms.add(List.of(command(node, scope, settings.folder()))));
    settings
        .node("commands")
        .ifPresent(node -> forms.add(commands(node, scope, settings.folder())));
    lua(settings, "script", Routine.Via.SCRIPT, scope).ifPresent(call -> forms.add(List.of(call)));
    if (isOperation) {
      lua(settings, "function", Routine.Via.FUNCTION, scope)
          .ifPresent(call -> forms.add(List.of(call)));
    }
    Expectation expectation = Expectation.read(settings, scope);
    if (forms.isEmpty()) {
      throw settings.missing(
          "commands",
          "a list of commands, unless there is a 'script'"
              + (isOperation ? ", a 'function' or a bundled workload in 'use'" : ""));
    }
    if (forms.size() > 1) {
      throw settings.problem(
          "commands", "give only one of 'command', 'commands', 'script' and 'function'");
    }
    List<Request> requests = new ArrayList<>(forms.getFirst());
    if (!expectation.equals(Expectation.NONE)) {
      if (!requests.getLast().expectation().equals(Expectation.NONE)) {
        throw settings.problem("expect", "the last command has an expectation of its own already");
      }
      requests.add(requests.removeLast().expecting(expectation));
    }
    return requests;
  }

  /** A transaction or a watch that outlived its operation would spoil the connection's next. */
  static void requireClosed(List<Request> requests) {
    Request open = null;
    Request watching = null;
    for (Request request : requests) {
      boolean closes = request.name().equals("EXEC") || request.name().equals("DISCARD");
      boolean opens = request.name().equals("MULTI");
      if (closes ? open == null : (opens || request.name().equals("WATCH")) && open != null) {
        String place = closes ? " has no MULTI before it" : " cannot be inside a transaction";
        throw new UsageException(request.origin() + ": " + request.name() + place);
      }
      if (closes || (request.name().equals("UNWATCH") && open == null)) {
        watching = null;
      }
      open = opens ? request : closes ? null : open;
      watching = request.name().equals("WATCH") ? request : watching;
    }
    Request unclosed = open != null ? open : watching;
    if (unclosed != null) {
      throw new UsageException(
          unclosed.origin() + ": " + unclosed.name() + " has no EXEC after it");
    }
  }

  private static List<Request> commands(Node node, Word.Scope scope, Path folder) {
    // A block of text has one command on each line.
    List<Node> items =
        node instanceof Node.Scalar block
            ? block
                .text()
                .lines()
                .filter(line -> !line.isBlank())
                .map(line -> Node.of(node.origin(), line))
                .toList()
            : node.asList();
    if (items.isEmpty() || items.size() > MAX_COMMANDS) {
      throw node.problem("'commands' must have from 1 to " + MAX_COMMANDS + " commands");
    }
    return items.stream().map(item -> command(item, scope, folder)).toList();
  }

  private static Request command(Node node, Word.Scope scope, Path folder) {
    if (node instanceof Node.Mapping mapping) {
      if (mapping.entries().keySet().stream().anyMatch(key -> key.strip().contains(" "))) {
        throw node.problem(
            "YAML reads this command as a mapping, because of its ': '; put quotes around it");
      }
      return new Settings("command", node, folder)
          .readWhole(settings -> {
            Expectation expectation = Expectation.read(settings, scope);
            Node line =
                settings
                    .node("command")
                    .orElseThrow(() -> settings.missing("command", "a command"));
            return command(line, scope, folder).expecting(expectation);
          });
    }
    Request request = Request.command(scope.command(node), Expectation.NONE, node.origin());
    if (request.name().isEmpty()) {
      throw node.problem("a command must begin with its name, which cannot be a variable");
    }
    if (UNUSABLE.contains(request.name())
        || UNUSABLE.contains(request.name() + " " + request.keyword(1))) {
      throw node.problem(
          request.name() + " changes the state of the connection, so a workload cannot use it");
    }
    return request;
  }

  private static Optional<Request> lua(
      Settings parent, String name, Routine.Via via, Word.Scope scope) {
    return parent
        .node(name)
        .map(node ->
            parent.section(
                name,
                "file",
                settings -> {
                  List<Word> words = new ArrayList<>();
                  settings.node("keys").ifPresent(keys -> words.addAll(scope.each("keys", keys)));
                  int keys = words.size();
                  settings.node("args").ifPresent(args -> words.addAll(scope.each("args", args)));
                  return new Request(
                      words, Lua.read(settings, via), keys, Expectation.NONE, node.origin());
                }));
  }
}

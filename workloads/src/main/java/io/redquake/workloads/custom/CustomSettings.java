package io.redquake.workloads.custom;

import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A user's own workload, as the scenario has it. */
record CustomSettings(
    Variables variables,
    List<Request> operation,
    boolean exclusive,
    boolean readOnly,
    boolean prefixKeys,
    List<Chore> preload,
    List<Chore> invariants) {

  private static final long MAX_ROUNDS = 1_000_000_000;

  /**
   * Requests before or after the load.
   *
   * @param each the places of the variables through all of whose values they are repeated
   */
  record Chore(List<Request> requests, List<Integer> each, long rounds) {
    /** Puts one round's values of the {@link #each} variables into {@code draws}. */
    void fill(long round, Variables variables, long[] draws) {
      long rest = round;
      for (int place : each.reversed()) {
        Variable variable = variables.get(place);
        draws[place] = variable.nth(rest % variable.count());
        rest /= variable.count();
      }
    }
  }

  static CustomSettings read(Settings entry) {
    Variables variables = new Variables(entry);
    Word.Scope scope = new Word.Scope(variables, false);
    boolean transaction = entry.get("transaction", Type.FLAG, false);
    boolean exclusive = entry.get("exclusive", Type.FLAG, false);
    boolean readOnly = entry.get("read-only", Type.FLAG, false);
    boolean prefixKeys = entry.get("prefix-keys", Type.FLAG, true);
    List<Chore> preload = entry.sections("preload", "commands", step -> chore(step, scope));
    List<Chore> invariants =
        entry.sections(
            "invariant", "commands", step -> chore(step, new Word.Scope(variables, true)));
    List<Request> operation = new ArrayList<>(Requests.read(entry, scope, true));
    if (transaction) {
      if (operation.getFirst().lua() != null) {
        throw entry.problem(
            "transaction", "a script or a function is atomic already; leave out 'transaction'");
      }
      String origin = operation.getFirst().origin();
      int watches = (int) operation.stream().takeWhile(each -> each.name().equals("WATCH")).count();
      operation.add(watches, Request.bare("MULTI", origin));
      operation.add(Request.bare("EXEC", origin));
    }
    Requests.requireClosed(operation);
    exclusive |= operation.stream().anyMatch(Request::blocksOrWatches);
    return new CustomSettings(
        variables, operation, exclusive, readOnly, prefixKeys, preload, invariants);
  }

  Stream<Request> allRequests() {
    return Stream.concat(
        operation.stream(),
        Stream.concat(preload.stream(), invariants.stream())
            .flatMap(chore -> chore.requests.stream()));
  }

  private static Chore chore(Settings step, Word.Scope scope) {
    List<Integer> each = new ArrayList<>();
    long rounds = step.get("times", Type.count(1, MAX_ROUNDS), 1L);
    for (Node name : step.node("each").map(Node::asList).orElse(List.of())) {
      each.add(scope.variables().placeOf(name.asText("each"), name, false));
      long count = scope.variables().get(each.getLast()).count();
      if (count == 0) {
        throw name.problem("'each' needs a variable with a range or a list of values");
      }
      rounds *= count;
      if (rounds > MAX_ROUNDS) {
        throw name.problem("a step may be repeated a billion times at most");
      }
    }
    List<Request> requests = new ArrayList<>(Requests.read(step, scope, false));
    Requests.requireClosed(requests);
    if (scope.inInvariant()
        && requests.stream().noneMatch(request -> request.expectation().judgesReplies())) {
      if (requests.getLast().lua() == null) {
        throw step.problem(
            "expect", "an invariant needs 'expect', unless it is a script that returns true");
      }
      requests.add(requests.removeLast().expecting(Expectation.isTrue()));
    }
    return new Chore(requests, each, rounds);
  }
}

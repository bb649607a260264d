package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.command.collection.Combination.Aggregate;
import io.redquake.server.command.collection.Combination.Operation;
import io.redquake.server.command.collection.Combination.Scored;
import io.redquake.server.command.collection.Combination.Source;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.Container;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.HashValue;
import io.redquake.server.store.ListValue;
import io.redquake.server.store.SetValue;
import io.redquake.server.store.SortedSetValue;
import java.util.List;

/** The commands that reply with, store or count a {@link Combination}. */
final class SortedSetAlgebraCommands {
  private enum Output {
    REPLY,
    STORE,
    COUNT
  }

  private final EncodingLimits limits;

  SortedSetAlgebraCommands(EncodingLimits limits) {
    this.limits = limits;
  }

  void register(CommandTable.Family family) {
    add(family, "zunion", Operation.UNION);
    add(family, "zinter", Operation.INTERSECTION);
    add(family, "zdiff", Operation.DIFFERENCE);
    family
        .add("zintercard", -3, READONLY, call -> run(call, Operation.INTERSECTION, Output.COUNT))
        .countedKeys(1);
  }

  private void add(CommandTable.Family family, String name, Operation operation) {
    family.add(name, -3, READONLY, call -> run(call, operation, Output.REPLY)).countedKeys(1);
    family
        .add(name + "store", -4, WRITE | DENY_OOM, call -> run(call, operation, Output.STORE))
        .key()
        .countedKeys(2);
  }

  private void run(Call call, Operation operation, Output output) {
    Combination combination = new Combination();
    int firstOption = readSources(call, output == Output.STORE ? 2 : 1, combination.sources);
    boolean weighted = operation != Operation.DIFFERENCE && output != Output.COUNT;
    boolean withScores = readOptions(call, firstOption, combination, weighted, output);
    List<Scored> result = combination.compute(operation);
    if (output == Output.COUNT) {
      call.reply().integer(result.size());
      return;
    }
    result.sort(Scored.ORDER);
    if (output == Output.STORE) {
      store(call, result);
      return;
    }
    Elements.beginPairs(call.reply(), result.size(), withScores);
    for (Scored scored : result) {
      Elements.replyScored(call.reply(), scored.member, scored.score, withScores);
    }
  }

  /** Returns the index after the last key. */
  private static int readSources(Call call, int countIndex, List<Source> sources) {
    long keys = call.longAt(countIndex);
    if (keys < 1) {
      throw new CommandException(
          "ERR at least 1 input key is needed for '" + call.command().name() + "' command");
    }
    if (keys >= call.count() - countIndex) {
      throw CommandException.syntax();
    }
    int endKey = countIndex + 1 + (int) keys;
    for (int key = countIndex + 1; key < endKey; key++) {
      Container members = call.read(key, Container.class);
      if (members instanceof HashValue || members instanceof ListValue) {
        throw CommandException.wrongType();
      }
      sources.add(new Source(members != null ? members : new SetValue()));
    }
    return endKey;
  }

  /** Returns whether scores are asked for. */
  private static boolean readOptions(
      Call call, int first, Combination combination, boolean weighted, Output output) {
    boolean withScores = false;
    for (int i = first; i < call.count(); i++) {
      int following = call.count() - i - 1;
      if (weighted && following >= combination.sources.size() && call.is(i, "weights")) {
        for (Source source : combination.sources) {
          source.weight = call.doubleAt(++i, "ERR weight value is not a float");
        }
      } else if (weighted && following > 0 && call.is(i, "aggregate")) {
        combination.aggregate = Keywords.parse(call.arg(++i), Aggregate.values());
      } else if (output == Output.REPLY && call.is(i, "withscores")) {
        withScores = true;
      } else if (output == Output.COUNT && following > 0 && call.is(i, "limit")) {
        combination.limit = SetAlgebraCommands.limitAt(call, ++i);
      } else {
        throw CommandException.syntax();
      }
    }
    return withScores;
  }

  private void store(Call call, List<Scored> result) {
    SortedSetValue set = new SortedSetValue();
    int longest = result.stream().mapToInt(scored -> scored.member.length()).max().orElse(0);
    set.expect(result.size(), longest, limits);
    result.forEach(scored -> set.add(scored.member, scored.score, limits));
    SortedSetCommands.changed(call, 1, set, call.command().name(), 1);
    call.reply().integer(set.size());
  }
}

package io.redquake.workloads.replay;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a capture's lines into the operations that its clients waited for, in the server's order.
 */
final class Traffic {
  private static final Set<String> BLOCKING =
      Set.of("BLPOP", "BRPOP", "BRPOPLPUSH", "BLMOVE", "BLMPOP", "BZPOPMIN", "BZPOPMAX", "BZMPOP");

  enum Form {
    SINGLE,
    TRANSACTION,
    /** Sent inside a transaction, where it cannot block, once its wait is known to be over. */
    BLOCKING
  }

  /** A command, and what it ran if it called a script. */
  static final class Call {
    final Logged command;
    final List<Logged> effects = new ArrayList<>(0);
    boolean ranForbidden;

    Call(Logged command) {
      this.command = command;
    }
  }

  record Unit(long epochMicros, String client, Form form, List<Call> calls) {}

  /** What a reading of the capture came to. */
  record Totals(long commands, Map<Omission, Long> omitted) {}

  private final Consumer<Unit> units;
  private final Map<Omission, Long> omitted = new EnumMap<>(Omission.class);
  private final Map<String, List<Call>> openTransactions = new HashMap<>();
  private final Map<String, Call> blocked = new LinkedHashMap<>();
  private @Nullable Call script;
  private long nowMicros;
  private long commands;

  private Traffic(Consumer<Unit> units) {
    this.units = units;
  }

  /** {@code onlooker} sees every command, also those that are left out. */
  static Totals read(
      Path file, long mostCommands, Consumer<Logged> onlooker, Consumer<Unit> units) {
    Traffic traffic = new Traffic(units);
    boolean cutOff = Capture.read(file, mostCommands, onlooker.andThen(traffic::take));
    if (cutOff && traffic.script != null) {
      // The line that is missing may have been one of this script's.
      traffic.omit(Omission.CUT_OFF, 1 + traffic.script.effects.size());
      traffic.script = null;
    }
    traffic.omit(Omission.CUT_OFF, cutOff ? 1 : 0);
    traffic.endScript();
    traffic
        .openTransactions
        .values()
        .forEach(calls -> traffic.omit(Omission.CUT_OFF, 1 + calls.size()));
    traffic.blocked.values().forEach(call -> traffic.emit(Form.BLOCKING, List.of(call)));
    return new Totals(traffic.commands, traffic.omitted);
  }

  private void take(Logged command) {
    commands++;
    if (command.isFromScript()) {
      takeEffect(command);
      return;
    }
    endScript();
    // The server's clock may have been set back.
    nowMicros = Math.max(nowMicros, command.epochMicros());
    Call waited = blocked.remove(command.client());
    if (waited != null) {
      emit(Form.BLOCKING, List.of(waited));
    }
    Omission omission = Omission.of(command);
    if (omission != null) {
      omit(omission, 1);
    } else if (command.callsScript()) {
      script = new Call(command);
    } else {
      switch (command.name()) {
        case "MULTI", "DISCARD" -> restartTransaction(command);
        case "EXEC" -> commit(command);
        default -> add(new Call(command));
      }
    }
  }

  private void takeEffect(Logged command) {
    Omission omission = Omission.of(command);
    if (script == null) {
      // Its call is not in the capture, or follows it; the effects stand for it.
      nowMicros = Math.max(nowMicros, command.epochMicros());
      script =
          new Call(new Logged(nowMicros, command.database(), "lua", List.of("FCALL", "", "0")));
    }
    if (omission == null) {
      script.effects.add(command);
    } else {
      script.ranForbidden = true;
      omit(omission, 1);
    }
  }

  private void endScript() {
    if (script != null && script.effects.isEmpty()) {
      omit(Omission.NO_EFFECT, 1);
    } else if (script != null) {
      add(script);
    }
    script = null;
  }

  /**
   * Queued commands are logged only when EXEC runs them. So any that stand after an unfinished
   * MULTI came from another client with the same address, as all on a Unix socket have.
   */
  private void restartTransaction(Logged command) {
    boolean opens = command.name().equals("MULTI");
    List<Call> strays = openTransactions.remove(command.client());
    omit(Omission.NO_EFFECT, (strays == null ? 0 : 1) + (opens ? 0 : 1));
    if (strays != null) {
      strays.forEach(call -> emit(Form.SINGLE, List.of(call)));
    }
    if (opens) {
      openTransactions.put(command.client(), new ArrayList<>());
    }
  }

  private void commit(Logged exec) {
    List<Call> calls = openTransactions.remove(exec.client());
    if (calls == null) {
      omit(Omission.CUT_OFF, 1);
    } else if (calls.isEmpty()) {
      omit(Omission.NO_EFFECT, 2);
    } else {
      emit(Form.TRANSACTION, calls);
    }
  }

  private void add(Call call) {
    List<Call> transaction = openTransactions.get(call.command.client());
    if (transaction != null) {
      transaction.add(call);
    } else if (mayBlock(call.command)) {
      blocked.put(call.command.client(), call);
    } else {
      emit(Form.SINGLE, List.of(call));
    }
  }

  private void emit(Form form, List<Call> calls) {
    Call first = calls.getFirst();
    // One client's stray command may be a blocking one, which must never be sent bare.
    Form safe = form == Form.SINGLE && mayBlock(first.command) ? Form.BLOCKING : form;
    units.accept(new Unit(nowMicros, first.command.client(), safe, calls));
  }

  private void omit(Omission why, long count) {
    if (count > 0) {
      omitted.merge(why, count, Long::sum);
    }
  }

  private static boolean mayBlock(Logged command) {
    String name = command.name();
    return BLOCKING.contains(name)
        || (name.startsWith("XREAD")
            && command.words().stream().anyMatch("BLOCK"::equalsIgnoreCase));
  }
}

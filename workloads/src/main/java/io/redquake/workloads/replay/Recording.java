package io.redquake.workloads.replay;

import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Timetable;
import io.redquake.workloads.settings.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** When a capture's operations happened and in which lanes, without their content. */
final class Recording implements Timetable {
  private static final int MOST_OPERATIONS = 50_000_000;

  /** Each has histograms of its own. */
  private static final int MOST_TYPES = 40;

  private final Path file;
  private final double speed;
  private final List<String> typeNames = new ArrayList<>();
  private final Map<String, Integer> clientNumbers = new HashMap<>();
  private final Traffic.Totals totals;
  private long[] epochMicros = new long[1024];
  private byte[] types = new byte[1024];

  /** Each operation's client, and in the end its lane. */
  private int[] lanes = new int[1024];

  private int size;
  private int laneCount;

  Recording(Path file, double speed, Consumer<Logged> onlooker) {
    this.file = file;
    this.speed = speed;
    totals = Traffic.read(file, Long.MAX_VALUE, onlooker, this::add);
    if (size == 0) {
      throw new UsageException(file + ": the capture has no command that can be replayed");
    }
    assignLanes();
    clientNumbers.clear();
  }

  /** Goes through the operations again, and no further if the capture has grown since. */
  void reread(Consumer<Traffic.Unit> units) {
    int[] count = {0};
    Traffic.read(
        file,
        totals.commands(),
        _ -> {},
        unit -> {
          if (count[0]++ < size) {
            units.accept(unit);
          }
        });
    if (count[0] < size) {
      throw new UsageException(file + ": the capture has changed since it was first read");
    }
  }

  Traffic.Totals totals() {
    return totals;
  }

  List<OperationType> operationTypes() {
    return typeNames.stream().map(name -> OperationType.pipelined(name, 1)).toList();
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int lanes() {
    return laneCount;
  }

  @Override
  public long offsetNanos(int operation) {
    return (long) ((epochMicros[operation] - epochMicros[0]) * 1000.0 / speed);
  }

  @Override
  public int lane(int operation) {
    return lanes[operation];
  }

  @Override
  public int type(int operation) {
    return types[operation];
  }

  private void add(Traffic.Unit unit) {
    if (size == MOST_OPERATIONS) {
      throw new UsageException(file + ": a capture may have 50 million operations at most");
    }
    if (size == types.length) {
      epochMicros = Arrays.copyOf(epochMicros, 2 * size);
      types = Arrays.copyOf(types, 2 * size);
      lanes = Arrays.copyOf(lanes, 2 * size);
    }
    epochMicros[size] = unit.epochMicros();
    types[size] = (byte) typeOf(unit);
    lanes[size++] = clientNumbers.computeIfAbsent(unit.client(), _ -> clientNumbers.size());
  }

  private int typeOf(Traffic.Unit unit) {
    Logged first = unit.calls().getFirst().command;
    String name =
        unit.form() == Traffic.Form.TRANSACTION
            ? "transaction"
            : first.callsScript()
                ? "script"
                : first.name().toLowerCase(Locale.ROOT).replace('.', '-');
    if (!typeNames.contains(name)) {
      name = typeNames.size() < MOST_TYPES && name.matches("[\\w-]{1,30}") ? name : "other";
      if (!typeNames.contains(name)) {
        typeNames.add(name);
      }
    }
    return typeNames.indexOf(name);
  }

  /**
   * A client takes the lowest lane that no other client still needs. So clients that came one after
   * the other stay in that order, and a million short-lived ones need few connections.
   */
  private void assignLanes() {
    int[] lastOperation = new int[clientNumbers.size()];
    for (int operation = 0; operation < size; operation++) {
      lastOperation[lanes[operation]] = operation;
    }
    int[] laneOfClient = new int[lastOperation.length];
    Arrays.fill(laneOfClient, -1);
    BitSet taken = new BitSet();
    for (int operation = 0; operation < size; operation++) {
      int client = lanes[operation];
      if (laneOfClient[client] < 0) {
        laneOfClient[client] = taken.nextClearBit(0);
      }
      lanes[operation] = laneOfClient[client];
      taken.set(lanes[operation], operation < lastOperation[client]);
      laneCount = Math.max(laneCount, lanes[operation] + 1);
    }
  }
}

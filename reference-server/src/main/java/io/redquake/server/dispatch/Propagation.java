package io.redquake.server.dispatch;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stream of commands that repeats every change, for the append-only file. What one command,
 * transaction or script did is one unit, in MULTI and EXEC if it takes several commands.
 */
public final class Propagation {
  /** Gets whole units of RESP, SELECT included, on the command thread. */
  public interface Sink {
    void append(byte[] resp, int offset, int length);

    default int target() {
      return TO_LOG;
    }
  }

  // Where commands go, with the values of Lua's redis.REPL_AOF and its like.
  public static final int TO_LOG = 1;
  public static final int TO_REPLICAS = 2;
  public static final int TO_ALL = TO_LOG | TO_REPLICAS;

  /** Up to this offset and count of commands, the unit went to these targets. */
  private record Stretch(int end, int commands, int targets) {}

  private static final byte[] MULTI = new RespWriter().command("MULTI").toByteArray();
  private static final byte[] EXEC = new RespWriter().command("EXEC").toByteArray();
  private static final int KEPT_BYTES = 1 << 20;
  private static final int UNKNOWN = -1;

  private final List<Sink> sinks = new ArrayList<>();
  private final RespWriter unit = new RespWriter();
  private final List<Stretch> stretches = new ArrayList<>();
  private int targets = TO_ALL;
  private @Nullable OutOfMemoryError failure;
  private int commands;
  private int selected = UNKNOWN;

  /** The sink's first unit begins with SELECT. */
  public void addSink(Sink sink) {
    restartStream();
    sinks.add(sink);
  }

  public void removeSink(Sink sink) {
    sinks.remove(sink);
  }

  void removeAllSinks() {
    sinks.clear();
  }

  /** For a sink about to start a new file: ends the unit, and begins the next with SELECT. */
  public void restartStream() {
    endUnit();
    selected = UNKNOWN;
  }

  public boolean isActive() {
    return !sinks.isEmpty() && targets != 0;
  }

  /** Whether a command would now get to a sink of this kind. */
  boolean reaches(int target) {
    for (int i = 0; i < sinks.size(); i++) {
      if ((sinks.get(i).target() & target & targets) != 0) {
        return true;
      }
    }
    return false;
  }

  /** Chooses where the following commands go, and returns the choice before. */
  public int setTargets(int newTargets) {
    int before = targets;
    if (newTargets != before) {
      if (commands > (stretches.isEmpty() ? 0 : stretches.getLast().commands)) {
        stretches.add(new Stretch(unit.size(), commands, before));
      }
      targets = newTargets;
      // A sink may miss the stretch that has the SELECT.
      selected = UNKNOWN;
    }
    return before;
  }

  /** Adds a command to the unit; the caller writes it whole. Only while {@link #isActive()}. */
  public RespWriter next(int database) {
    if (commands++ == 0) {
      // Left out again if the unit stays one command.
      unit.raw(MULTI);
    }
    if (database != selected) {
      unit.command("SELECT", database);
      selected = database;
    }
    return unit;
  }

  /** Each word is a byte array, a slice, or anything else as its text. */
  public void add(int database, Object... words) {
    if (isActive()) {
      RespWriter out = next(database).array(words.length);
      for (Object word : words) {
        Slice slice = Arguments.toSlice(word);
        out.bulk(slice.bytes(), slice.offset(), slice.length());
      }
    }
  }

  /** Expiry and eviction go everywhere, even while a script keeps its own commands back. */
  void addRemoval(int database, Slice key) {
    int before = setTargets(TO_ALL);
    add(database, "DEL", key);
    setTargets(before);
  }

  /** How much the running command, transaction or script has to log so far. */
  public int unitBytes() {
    return unit.size();
  }

  /** A change could not be written down, so the unit must never reach a sink. */
  void spoil(OutOfMemoryError cause) {
    failure = cause;
  }

  /**
   * Hands the unit to the sinks. If it cannot, the server must stop before it acknowledges more.
   */
  public void endUnit() {
    if (failure == null && (commands > 0 || !stretches.isEmpty())) {
      try {
        handOver();
      } catch (OutOfMemoryError e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw new IllegalStateException("The heap has no room to log a change", failure);
    }
  }

  private void handOver() {
    if (!stretches.isEmpty()) {
      endRestrictedUnit();
    }
    if (commands == 0) {
      return;
    }
    int start = commands == 1 ? MULTI.length : 0;
    if (commands > 1) {
      unit.raw(EXEC);
    }
    commands = 0;
    for (int i = 0; i < sinks.size(); i++) {
      sinks.get(i).append(unit.buffer(), start, unit.size() - start);
    }
    unit.clearAndShrink(KEPT_BYTES);
  }

  private void endRestrictedUnit() {
    stretches.add(new Stretch(unit.size(), commands, targets));
    for (Sink sink : sinks) {
      RespWriter own = new RespWriter().raw(MULTI);
      int count = 0;
      Stretch previous = new Stretch(MULTI.length, 0, 0);
      for (Stretch stretch : stretches) {
        if ((stretch.targets & sink.target()) != 0 && stretch.commands > previous.commands) {
          own.raw(unit.buffer(), previous.end, stretch.end - previous.end);
          count += stretch.commands - previous.commands;
        }
        previous = stretch;
      }
      if (count == 1) {
        sink.append(own.buffer(), MULTI.length, own.size() - MULTI.length);
      } else if (count > 1) {
        sink.append(own.raw(EXEC).buffer(), 0, own.size());
      }
    }
    stretches.clear();
    commands = 0;
    unit.clearAndShrink(KEPT_BYTES);
  }
}

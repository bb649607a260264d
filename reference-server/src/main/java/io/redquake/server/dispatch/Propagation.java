package io.redquake.server.dispatch;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * The stream of commands that repeats every change, for the append-only file. What one command,
 * transaction or script did is one unit, in MULTI and EXEC if it takes several commands.
 */
public final class Propagation {
  /** Gets whole units of RESP, SELECT included, on the command thread. */
  public interface Sink {
    void append(byte[] resp, int offset, int length);
  }

  private static final byte[] MULTI = new RespWriter().command("MULTI").toByteArray();
  private static final byte[] EXEC = new RespWriter().command("EXEC").toByteArray();
  private static final int KEPT_BYTES = 1 << 20;
  private static final int UNKNOWN = -1;

  private final List<Sink> sinks = new ArrayList<>();
  private final RespWriter unit = new RespWriter();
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

  /** For a sink about to start a new file: ends the unit, and begins the next with SELECT. */
  public void restartStream() {
    endUnit();
    selected = UNKNOWN;
  }

  public boolean isActive() {
    return !sinks.isEmpty();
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

  /** Hands the unit to the sinks. */
  public void endUnit() {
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
}

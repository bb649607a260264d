package io.redquake.workloads.history;

import io.redquake.workloads.api.CheckResult.Witness;
import java.util.List;

/** The operations on one key, in columns. It is reused for the next key. */
public final class KeyHistory {

  private final Entry entry = new Entry();
  private int key;
  private int size;
  private byte[] encoded = {};
  private int[] offsets = {};
  private byte[] kinds = {};
  private byte[] outcomes = {};
  private long[] starts = {};
  private long[] ends = {};
  private long[] values = {};

  /** The history of one key from entries in memory, in the order given. */
  public static KeyHistory of(List<Entry> entries) {
    byte[] bytes = new byte[entries.stream().mapToInt(entry -> 100 + entry.payloadLength).sum()];
    int at = 0;
    for (Entry entry : entries) {
      at = entry.encode(bytes, at);
    }
    return new KeyHistory().load(0, bytes, 0, entries.size());
  }

  KeyHistory load(int key, byte[] source, int offset, int count) {
    this.key = key;
    size = count;
    encoded = source;
    if (offsets.length < count) {
      offsets = new int[count];
      kinds = new byte[count];
      outcomes = new byte[count];
      starts = new long[count];
      ends = new long[count];
      values = new long[count];
    }
    for (int i = 0, at = offset; i < count; i++, at += Entry.length(source, at)) {
      entry.decode(source, at);
      offsets[i] = at;
      kinds[i] = (byte) entry.kind;
      outcomes[i] = entry.outcome.code();
      starts[i] = entry.startNanos;
      ends[i] = entry.endNanos;
      values[i] = entry.value;
    }
    return this;
  }

  public int key() {
    return key;
  }

  public int size() {
    return size;
  }

  public int kind(int index) {
    return kinds[index];
  }

  public Outcome outcome(int index) {
    return Outcome.of(outcomes[index]);
  }

  public boolean isOk(int index) {
    return outcome(index) == Outcome.OK;
  }

  public long start(int index) {
    return starts[index];
  }

  public long end(int index) {
    return ends[index];
  }

  public long value(int index) {
    return values[index];
  }

  public long extra(int index) {
    return recorded(index).extra;
  }

  public int connection(int index) {
    return recorded(index).connection;
  }

  /** The array that holds every payload. */
  public byte[] payloads() {
    return encoded;
  }

  public int payloadStart(int index) {
    return recorded(index).payloadOffset;
  }

  public int payloadEnd(int index) {
    return offsets[index] + Entry.length(encoded, offsets[index]);
  }

  /** An operation as a part of a proof. */
  public Witness witness(int index, String what) {
    Entry recorded = recorded(index);
    String who = Entry.who(recorded.connection);
    return switch (recorded.outcome) {
      case OK -> new Witness(who, what, starts[index], ends[index]);
      case FAILED -> new Witness(who, what + " (refused)", starts[index], ends[index]);
      case UNKNOWN -> new Witness(who, what + " (outcome unknown)", starts[index], null);
    };
  }

  private Entry recorded(int index) {
    return entry.decode(encoded, offsets[index]);
  }
}

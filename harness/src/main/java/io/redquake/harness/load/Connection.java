package io.redquake.harness.load;

import org.jspecify.annotations.Nullable;

/**
 * One of the load's {@code --connections}, as the pacing sees it: a place to begin operations. One
 * that watches or blocks has it to itself.
 */
abstract class Connection {
  private boolean runsExclusive;
  private boolean offered;

  /** An operation that needs the connection to itself, and waits for the others to end. */
  private Mix.@Nullable Kind reserved;

  private long reservedDueNanos;

  /** Whether it can take one more operation, exclusive ones aside. */
  abstract boolean hasRoom();

  /** Whether all that was begun has ended. */
  abstract boolean isEmpty();

  abstract void begin(Mix.Kind kind, long dueNanos, long nowNanos);

  /** Sends what has been begun. */
  abstract void flush();

  /** Gives up what it has kept waiting since {@code cutoffNanos}. */
  abstract void expire(long cutoffNanos, long nowNanos);

  final boolean hasPlace() {
    return hasRoom() && reserved == null && (!runsExclusive || isEmpty());
  }

  /** Only if it {@link #hasPlace()}. */
  final void beginOrReserve(Mix.Kind kind, long dueNanos, long nowNanos) {
    if (kind.exclusive() && !isEmpty()) {
      reserved = kind;
      reservedDueNanos = dueNanos;
    } else {
      runsExclusive = kind.exclusive();
      begin(kind, dueNanos, nowNanos);
    }
  }

  final void beginReservedIfIdle(long dueNanos, long nowNanos) {
    Mix.Kind kind = reserved != null && hasRoom() && isEmpty() ? takeReservation() : null;
    if (kind != null) {
      beginOrReserve(kind, dueNanos, nowNanos);
    }
  }

  final Mix.@Nullable Kind takeReservation() {
    Mix.Kind kind = reserved;
    reserved = null;
    return kind;
  }

  /** Notes that it is in the queue of connections with a place; false if it was already. */
  final boolean markOffered() {
    boolean first = !offered;
    offered = true;
    return first;
  }

  final void clearOffered() {
    offered = false;
  }

  final boolean isIdle() {
    return isEmpty() && reserved == null;
  }

  final boolean isReserved() {
    return reserved != null;
  }

  final long reservedDueNanos() {
    return reservedDueNanos;
  }
}

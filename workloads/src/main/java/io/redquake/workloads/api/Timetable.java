package io.redquake.workloads.api;

/**
 * A fixed sequence of operations, for a workload that decides itself what is sent, when, and in
 * which order. The function that its {@link WorkloadProvider} returns is then a {@link Source}.
 */
public interface Timetable {
  /** Has a timetable. */
  interface Source {
    Timetable timetable();
  }

  /** A workload whose actors send the operations that they are told to. */
  interface Follower extends Source {
    /** The next {@link Actor#begin} on that thread is for this operation. */
    void cue(int thread, int operation);
  }

  /** At least 1. */
  int size();

  /** How many connections keep all lanes apart. */
  int lanes();

  /** From the first operation; it never decreases. */
  long offsetNanos(int operation);

  /** The operations of one lane go over one connection, in order. */
  int lane(int operation);

  /** An index into {@link Workload#operations()}. */
  int type(int operation);
}

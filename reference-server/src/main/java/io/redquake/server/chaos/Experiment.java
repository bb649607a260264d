package io.redquake.server.chaos;

import io.redquake.server.dispatch.Command;

/** Something that is done to the server for as long as the client that asked for it stays. */
abstract class Experiment {
  private long hits;

  /** Runs on the command thread before a client's command, which an exception fails. */
  void before(Command command) {}

  /** What it has done so far: a count of commands, unless it says otherwise. */
  long hits() {
    return hits;
  }

  void stop() {}

  final void hit() {
    hits++;
  }
}

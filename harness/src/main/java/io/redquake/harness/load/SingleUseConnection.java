package io.redquake.harness.load;

import io.redquake.harness.client.Endpoint;
import io.redquake.workloads.api.Actor;

/**
 * Connects anew for each pipeline of operations, as a client without a pool does. For a closed
 * loop, where an operation falls due when its connecting begins.
 */
final class SingleUseConnection extends DirectConnection {
  private final Recorder recorder;
  private long connectingSinceNanos = Schedule.NEVER;
  private boolean begun;
  private boolean used;

  SingleUseConnection(LoadThread thread, Endpoint endpoint, Actor[] actors) {
    super(thread, endpoint, actors);
    recorder = thread.recorder();
  }

  @Override
  boolean hasRoom() {
    return !used && super.hasRoom();
  }

  @Override
  void begin(Mix.Kind kind, long dueNanos, long nowNanos) {
    begun = true;
    super.begin(kind, Math.min(dueNanos, connectingSinceNanos), nowNanos);
  }

  @Override
  void flush() {
    used = begun;
    super.flush();
  }

  @Override
  void proceed(Wire line) {
    if (used && isEmpty()) {
      used = false;
      begun = false;
      connectingSinceNanos = recorder.now();
      line.renew();
    } else {
      super.proceed(line);
    }
  }
}

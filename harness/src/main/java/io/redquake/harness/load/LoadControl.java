package io.redquake.harness.load;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the load threads share: when to begin, and whether to stop. */
final class LoadControl {
  private final BooleanSupplier interrupted;
  private final CountDownLatch connecting;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private volatile @Nullable Phases phases;

  LoadControl(int threads, BooleanSupplier interrupted) {
    this.interrupted = interrupted;
    connecting = new CountDownLatch(threads);
  }

  void threadConnected() {
    connecting.countDown();
  }

  /** Returns false if the run stopped first. */
  boolean awaitConnected() throws InterruptedException {
    while (!isStopping() && !connecting.await(20, TimeUnit.MILLISECONDS)) {}
    return !isStopping();
  }

  void begin(Phases phases) {
    this.phases = phases;
  }

  @Nullable Phases phases() {
    return phases;
  }

  boolean isStopping() {
    return failure.get() != null || interrupted.getAsBoolean();
  }

  /** Stops the load. The first cause stands. */
  void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
  }

  void rethrowFailure() {
    switch (failure.get()) {
      case null -> {}
      case RuntimeException e -> throw e;
      case Error e -> throw e;
      case Throwable e -> throw new IllegalStateException(e);
    }
  }
}

package io.redquake.harness.run;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** A request to end early, with a report. */
public final class Interrupt {
  private final CompletableFuture<Void> requested = new CompletableFuture<>();

  /**
   * Makes SIGINT, SIGTERM and SIGHUP request this; a second signal ends the process at once. Not a
   * shutdown hook, which would race with the hooks of libraries that the run still needs.
   */
  public static Interrupt bySignals() {
    Interrupt interrupt = new Interrupt();
    Runnable handler =
        () -> {
          if (!interrupt.requested.complete(null)) {
            Runtime.getRuntime().halt(4);
          }
        };
    for (String name : List.of("INT", "TERM", "HUP")) {
      handle(name, handler);
    }
    return interrupt;
  }

  public void request() {
    requested.complete(null);
  }

  public boolean isRequested() {
    return requested.isDone();
  }

  /** Runs {@code action} on the request, or now if it has come. */
  public void onRequest(Runnable action) {
    var _ = requested.thenRun(action);
  }

  /**
   * Runs {@code work}, but leaves it behind if it is not done within {@code grace} of a request.
   */
  void await(Runnable work, Duration grace) {
    CompletableFuture<Void> done =
        CompletableFuture.runAsync(work, Thread.ofPlatform().daemon()::start);
    onRequest(() -> {
      var _ = done.completeOnTimeout(null, grace.toNanos(), TimeUnit.NANOSECONDS);
    });
    try {
      done.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  // By reflection, because javac's warning about sun.misc cannot be suppressed.
  private static void handle(String signalName, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run = MethodHandles.lookup().bind(action, "run", MethodType.methodType(void.class));
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(signalName),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException notOnThisSystem) {
      // The signal keeps its usual effect, and `redquake report` can still make the report.
    }
  }
}

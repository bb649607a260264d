package io.redquake.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs a server on a thread of its own. */
final class CommandThread {
  /** Lua recurses on the native stack. */
  private static final long STACK_BYTES = 32 << 20;

  private final Server server = new Server();
  private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final Thread thread;

  CommandThread(List<String> arguments, boolean anyFreePort) {

    thread =
        Thread.ofPlatform()
            .name("redquake-server")
            .daemon()
            .stackSize(STACK_BYTES)
            .start(() -> run(arguments, anyFreePort));
  }

  private void run(List<String> arguments, boolean anyFreePort) {
    try {
      server.run(arguments, anyFreePort, () -> ready.complete(true));
      ended.complete(true);
    } catch (IOException e) {
      ended.completeExceptionally(new UncheckedIOException(e));
    } catch (RuntimeException | Error e) {
      ended.completeExceptionally(e);
    }
  }

  Server server() {
    return server;
  }

  void awaitReady() {
    await(CompletableFuture.anyOf(ready, ended));
  }

  /** Waits for the thread itself, which with a full heap may die without saying so. */
  void awaitEnd() {
    try {
      thread.join();
      ended.completeExceptionally(new IllegalStateException("The heap is full"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    await(ended);
  }

  /** Waits for the result of a task on the command thread, unless the server ends first. */
  <T> T await(CompletableFuture<T> result) {
    try {
      CompletableFuture.anyOf(result, ended).join();
      if (!result.isDone()) {
        throw new IllegalStateException("The server has stopped");
      }
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /**
   * Stops as on SIGTERM, from any thread. With {@code force} a failed save is no obstacle, and a
   * busy script is given up without a save.
   */
  void requestStop(boolean force) {
    if (force) {
      server.loop().whileBusy(() -> server.lifecycle().shutDown(Lifecycle.Save.NEVER, true));
    }
    server.loop().submit(() -> server.lifecycle().shutDown(Lifecycle.Save.IF_CONFIGURED, force));
  }
}

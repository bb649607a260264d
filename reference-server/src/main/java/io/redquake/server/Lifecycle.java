package io.redquake.server;

import io.redquake.server.base.Log;
import io.redquake.server.dispatch.Dispatcher;
import io.redquake.server.net.EventLoop;
import java.util.ArrayList;
import java.util.List;

/** The hooks around a server's life. All run on the command thread, in the order of adding. */
public final class Lifecycle {
  /** What SHUTDOWN was told about saving. */
  public enum Save {
    IF_CONFIGURED,
    ALWAYS,
    NEVER
  }

  /** Makes data durable before the server stops. */
  public interface ShutdownHook {
    /** Returns false, having logged why, to keep the server running. */
    boolean prepare(Save save);
  }

  private final EventLoop loop;
  private final Dispatcher dispatcher;
  private final Log log;
  private final List<Runnable> startHooks = new ArrayList<>();
  private final List<Runnable> cronHooks = new ArrayList<>();
  private final List<Runnable> flushHooks = new ArrayList<>();
  private final List<ShutdownHook> shutdownHooks = new ArrayList<>();
  private final List<Runnable> closeHooks = new ArrayList<>();

  Lifecycle(EventLoop loop, Dispatcher dispatcher, Log log) {
    this.loop = loop;
    this.dispatcher = dispatcher;
    this.log = log;
  }

  /**
   * Runs when the settings are applied and the port is open, before the first command: the place to
   * load data. A {@code ConfigException} stops the start with its message.
   */
  public void onStart(Runnable hook) {
    startHooks.add(hook);
  }

  /** Runs {@code hz} times a second, between commands. */
  public void onCron(Runnable hook) {
    cronHooks.add(hook);
  }

  /** Runs after the command FLUSHALL, whose effect must outlast a crash. */
  public void onFlushAll(Runnable hook) {
    flushHooks.add(hook);
  }

  public void flushedAll() {
    flushHooks.forEach(Runnable::run);
  }

  public void onShutdown(ShutdownHook hook) {
    shutdownHooks.add(hook);
  }

  /** Runs last, however the server ends, also after a failed start: free threads and files. */
  public void onClose(Runnable hook) {
    closeHooks.add(hook);
  }

  /** Returns whether the server is stopping. With {@code force} it does even if a hook failed. */
  public boolean shutDown(Save save, boolean force) {
    if (loop.isStopping()) {
      return true;
    }
    boolean prepared = true;
    for (ShutdownHook hook : shutdownHooks) {
      prepared &= hook.prepare(save);
    }
    if (prepared || force) {
      log.notice("Ready to exit");
      halt();
    }
    return prepared || force;
  }

  /** Stops without the shutdown hooks. Nothing more is run or logged. */
  public void halt() {
    dispatcher.halt();
    loop.stop();
  }

  void start() {
    startHooks.forEach(Runnable::run);
  }

  void cron() {
    cronHooks.forEach(Runnable::run);
  }

  void close() {
    closeHooks.forEach(Runnable::run);
  }
}

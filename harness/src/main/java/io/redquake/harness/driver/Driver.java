package io.redquake.harness.driver;

import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.Transport;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.function.Consumer;

/** The client that carries the load. Every driver runs the same actors on the same engine. */
public interface Driver {
  enum Kind {
    NATIVE,
    JEDIS,
    LETTUCE
  }

  /** What a run's load threads share, such as a pool. It is closed after their transports. */
  @FunctionalInterface
  interface Clients extends AutoCloseable {
    /** Called once on each load thread. */
    Transport open();

    @Override
    default void close() {}
  }

  /** Reads a scenario's {@code load.driver}. */
  static Driver read(Settings driver) {
    return switch (driver.get("use", Type.choice(Kind.class), Kind.NATIVE)) {
      case NATIVE -> NativeDriver.read(driver);
      case JEDIS -> JedisDriver.read(driver);
      case LETTUCE -> LettuceDriver.read(driver);
    };
  }

  String name();

  /** False if every request is to pay for a connection of its own. */
  default boolean reusesConnections() {
    return true;
  }

  /** How many sockets it opens to one server for this many of the load's connections. */
  default int sockets(int connections) {
    return connections;
  }

  /** Whether it finds the target's nodes itself, whatever endpoint a link is asked for. */
  boolean routesItself();

  /** {@code notes} is told what the client did that a reader of the report should know. */
  Clients start(Nodes nodes, LoadPlan plan, Consumer<Fact> notes);
}

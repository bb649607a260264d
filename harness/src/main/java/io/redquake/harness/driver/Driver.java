package io.redquake.harness.driver;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.Transport;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;

/** The client that carries the load. Every driver runs the same actors on the same engine. */
public interface Driver {
  enum Kind {
    NATIVE,
    JEDIS,
    LETTUCE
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

  /** Called once on each load thread. */
  Transport open(Endpoint endpoint, LoadPlan plan);
}

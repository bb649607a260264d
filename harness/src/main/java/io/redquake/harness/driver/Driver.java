package io.redquake.harness.driver;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.Transport;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.function.Function;

/** The client that carries the load. Every driver runs the same actors on the same engine. */
public interface Driver {
  enum Kind {
    NATIVE(NativeDriver::read);

    @SuppressWarnings("ImmutableEnumChecker") // a reference to a static method
    private final Function<Settings, Driver> reader;

    Kind(Function<Settings, Driver> reader) {
      this.reader = reader;
    }
  }

  /** Reads a scenario's {@code load.driver}. */
  static Driver read(Settings driver) {
    return driver.get("use", Type.choice(Kind.class), Kind.NATIVE).reader.apply(driver);
  }

  String name();

  /** Called once on each load thread. */
  Transport open(Endpoint endpoint, LoadPlan plan);
}

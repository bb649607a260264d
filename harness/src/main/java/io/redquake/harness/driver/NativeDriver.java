package io.redquake.harness.driver;

import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.NettyTransport;
import io.redquake.harness.transport.UringTransport;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.function.Consumer;

/** Redquake's own client. */
record NativeDriver(boolean mayUseIoUring, boolean reusesConnections) implements Driver {

  static Driver read(Settings driver) {
    return new NativeDriver(
        driver.get("io-uring", Type.FLAG, true), driver.get("reuse-connections", Type.FLAG, true));
  }

  @Override
  public String name() {
    return "native";
  }

  @Override
  public boolean routesItself() {
    return false;
  }

  @Override
  public Clients start(Nodes nodes, LoadPlan plan, Consumer<Fact> notes) {
    return mayUseIoUring && nodes.dialPrimary().tls() == null
        ? () -> UringTransport.open().orElseGet(NettyTransport::new)
        : NettyTransport::new;
  }
}

package io.redquake.harness.driver;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.load.LoadPlan;
import io.redquake.harness.transport.NettyTransport;
import io.redquake.harness.transport.Transport;
import io.redquake.harness.transport.UringTransport;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;

/** Redquake's own client. */
record NativeDriver(boolean mayUseIoUring) implements Driver {

  static Driver read(Settings driver) {
    return new NativeDriver(driver.get("io-uring", Type.FLAG, true));
  }

  @Override
  public String name() {
    return "native";
  }

  @Override
  public Transport open(Endpoint endpoint, LoadPlan plan) {
    return mayUseIoUring && endpoint.tls() == null
        ? UringTransport.open().orElseGet(NettyTransport::new)
        : new NettyTransport();
  }
}

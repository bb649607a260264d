package io.redquake.harness.driver;

import io.redquake.harness.topology.Commands;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.settings.UsageException;
import java.util.Set;

/** Both libraries' cluster clients route each command alone, and so have no transactions. */
public final class ClusterLimits {
  private static final Set<Commands.Role> UNSUPPORTED =
      Set.of(Commands.Role.MULTI, Commands.Role.WATCH, Commands.Role.WAIT);

  private ClusterLimits() {}

  /** Throws a {@link UsageException} if the driver cannot send these commands to a cluster. */
  public static void check(Driver driver, String operation, RespWriter request) {
    Commands commands = new Commands();
    commands.scan(request.buffer(), 0, request.size());
    for (int i = 0; i < commands.count(); i++) {
      check(driver, "the operation " + operation, commands.role(i));
    }
  }

  /** {@code user} is what needs a command of this role. */
  public static void check(Driver driver, String user, Commands.Role role) {
    if (driver.routesItself() && UNSUPPORTED.contains(role)) {
      throw new UsageException(
          "The cluster client of the driver '%s' has no %s, which %s needs. Leave that out, or use --driver native."
              .formatted(driver.name(), role, user));
    }
  }
}

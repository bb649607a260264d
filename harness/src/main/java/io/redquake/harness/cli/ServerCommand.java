package io.redquake.harness.cli;

import io.redquake.workloads.settings.UsageException;
import picocli.CommandLine.Command;

/** Only its place in the help: the launcher starts the server itself, with other JVM flags. */
@Command(
    name = "server",
    description = "Run the reference server, with the arguments of redis-server.")
final class ServerCommand extends Subcommand {
  @Override
  public Integer call() {
    throw new UsageException("'server' must be the first argument of the redquake launcher");
  }
}

package io.redquake.server;

import io.redquake.server.chaos.ChaosCommands;
import io.redquake.server.command.ConnectionCommands;
import io.redquake.server.command.KeyCommands;
import io.redquake.server.command.StringCommands;
import io.redquake.server.command.collection.CollectionCommands;
import io.redquake.server.persist.Persistence;
import io.redquake.server.script.Scripting;

/**
 * Everything that a server does, a line each. A feature adds its commands, settings, INFO fields
 * and hooks; settings get their values, and databases exist, only once the start hooks run.
 */
final class Features {
  private Features() {}

  static void install(Server server) {
    ConnectionCommands.register(server);
    KeyCommands.register(server);
    StringCommands.register(server);

    CollectionCommands.register(server);
    ChaosCommands.register(server);

    // Scripts and persistence
    Persistence.register(server, Scripting.register(server));
  }
}

package io.redquake.server;

import io.redquake.server.chaos.ChaosCommands;
import io.redquake.server.command.AdminCommands;
import io.redquake.server.command.ClientCommands;
import io.redquake.server.command.ClusterCommands;
import io.redquake.server.command.ConfigCommands;
import io.redquake.server.command.ConnectionCommands;
import io.redquake.server.command.DatabaseCommands;
import io.redquake.server.command.DebugTools;
import io.redquake.server.command.DiagnosticCommands;
import io.redquake.server.command.ExpiryCommands;
import io.redquake.server.command.InfoCommand;
import io.redquake.server.command.KeyCommands;
import io.redquake.server.command.MemoryLimit;
import io.redquake.server.command.PubSub;
import io.redquake.server.command.StringCommands;
import io.redquake.server.command.StringEditCommands;
import io.redquake.server.command.TableCommands;
import io.redquake.server.command.TransactionCommands;
import io.redquake.server.command.collection.CollectionCommands;
import io.redquake.server.persist.Persistence;
import io.redquake.server.planted.PlantedBugs;
import io.redquake.server.replication.Replication;
import io.redquake.server.script.Scripting;

/**
 * Everything that a server does, a line each. A feature adds its commands, settings, INFO fields
 * and hooks; settings get their values, and databases exist, only once the start hooks run.
 */
final class Features {
  private Features() {}

  static void install(Server server) {
    PidFile.register(server);
    InfoCommand.register(server);
    PubSub pubSub = PubSub.register(server);
    ConnectionCommands.register(server, pubSub);
    ClientCommands.register(server, pubSub);
    KeyCommands.register(server);
    DatabaseCommands.register(server);
    ExpiryCommands.register(server);
    StringCommands.register(server);
    StringEditCommands.register(server);
    TransactionCommands.register(server);
    ClusterCommands.register(server);
    ConfigCommands.register(server);
    TableCommands.register(server);
    DiagnosticCommands.register(server);
    AdminCommands.register(server);
    DebugTools.register(server);
    MemoryLimit.register(server);

    CollectionCommands.register(server);
    ChaosCommands.register(server);

    // Scripts, persistence and replication
    Replication.register(server, Persistence.register(server, Scripting.register(server)));

    // Last, so that it finds every command, and the data loaded.
    PlantedBugs.register(server);
  }
}

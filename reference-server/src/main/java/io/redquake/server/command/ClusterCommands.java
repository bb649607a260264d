package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.FAST;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.CommandTable;

/** What clients send to find a cluster. They tell a single server by this very error. */
public final class ClusterCommands {
  private ClusterCommands() {}

  public static void register(Server server) {
    CommandTable.Family family = server.commands().family("cluster");
    family.add("asking", 1, FAST, ClusterCommands::refuse);
    family.add("readonly", 1, LOADING | STALE | FAST, ClusterCommands::refuse);
    family.add("readwrite", 1, LOADING | STALE | FAST, ClusterCommands::refuse);
    Command cluster = family.container("cluster");
    cluster.sub("help", 2, LOADING | STALE, ClusterCommands::refuse);
    cluster.sub("info", 2, STALE, ClusterCommands::refuse);
    cluster.sub("keyslot", 3, STALE, ClusterCommands::refuse);
    cluster.sub("myid", 2, STALE, ClusterCommands::refuse);
    cluster.sub("nodes", 2, STALE, ClusterCommands::refuse);
    cluster.sub("reset", -2, ADMIN | NO_SCRIPT | STALE, ClusterCommands::refuse);
    cluster.sub("shards", 2, LOADING | STALE, ClusterCommands::refuse);
    cluster.sub("slots", 2, LOADING | STALE, ClusterCommands::refuse);
  }

  private static void refuse(Call call) {
    throw new CommandException("ERR This instance has cluster support disabled");
  }
}

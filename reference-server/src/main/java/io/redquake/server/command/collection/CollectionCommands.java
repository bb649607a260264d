package io.redquake.server.command.collection;

import io.redquake.server.Server;
import io.redquake.server.command.StringLimit;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.store.EncodingLimits;

/** Installs the commands for hashes, lists, sets, sorted sets and bitmaps, and SORT. */
public final class CollectionCommands {
  private CollectionCommands() {}

  public static void register(Server server) {
    CommandTable table = server.commands();
    EncodingLimits limits = server.encodingLimits();
    BlockedClients blocked = new BlockedClients(server);
    new HashCommands(limits).register(table.family("hash"));
    new ListCommands(limits).register(table.family("list"));
    new ListPopCommands(limits, blocked).register(table.family("list"));
    new SetCommands(limits).register(table.family("set"));
    new SetAlgebraCommands(limits).register(table.family("set"));
    new SortedSetCommands(limits).register(table.family("sorted-set"));
    new SortedSetRangeCommands(limits).register(table.family("sorted-set"));
    new SortedSetPopCommands(blocked).register(table.family("sorted-set"));
    new SortedSetAlgebraCommands(limits).register(table.family("sorted-set"));
    StringLimit stringLimit = new StringLimit(server);
    new BitmapCommands(stringLimit).register(table.family("bitmap"));
    new BitFieldCommands(stringLimit).register(table.family("bitmap"));
    SortCommand.register(table.family("generic"), limits);
  }
}

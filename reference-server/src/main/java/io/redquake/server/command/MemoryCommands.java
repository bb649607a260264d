package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.READONLY;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.HeapBudget;
import io.redquake.server.config.Config;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import io.redquake.server.dispatch.Reply;
import io.redquake.server.store.Entry;
import io.redquake.server.store.Keyspace;
import java.util.stream.IntStream;

/** MEMORY, and that section of INFO. */
final class MemoryCommands {
  /** A key's share of its table, at the usual load. */
  private static final int SLOT_BYTES = 16;

  private final Server server;
  private final MemoryLimit limit;
  private long peakBytes;

  private MemoryCommands(Server server, MemoryLimit limit) {
    this.server = server;
    this.limit = limit;
  }

  static void register(Server server, MemoryLimit limit) {
    MemoryCommands commands = new MemoryCommands(server, limit);
    Command memory = server.commands().family("server").container("memory");
    memory
        .sub("usage", -3, READONLY, MemoryCommands::usage)
        .keys(2, 2, 1)
        .help("<key> [SAMPLES <count>]", "The heap that a key holds; never sampled.");
    memory.sub("stats", 2, 0, commands::stats).help("", "Where the memory goes.");
    memory.sub("purge", 2, 0, MemoryCommands::purge).help("", "Run a full garbage collection.");
    server.info().add("Memory", commands::addInfo);
    server.lifecycle().onCron(commands::usedBytes);
  }

  private long usedBytes() {
    peakBytes = Math.max(peakBytes, limit.usedBytes());
    return limit.usedBytes();
  }

  private static void usage(Call call) {
    for (int i = 3; i < call.count(); i += 2) {
      if (!call.is(i, "samples") || i + 1 == call.count() || call.longAt(i + 1) < 0) {
        throw CommandException.syntax();
      }
    }
    Entry entry = call.db().peek(call.arg(2));
    if (entry == null) {
      call.reply().nullBulk();
    } else {
      call.reply().integer(entry.bytesUsed() + SLOT_BYTES);
    }
  }

  private static void purge(Call call) {
    System.gc();
    call.reply().ok();
  }

  private long datasetBytes() {
    Keyspace keyspace = server.keyspace();
    return IntStream.range(0, keyspace.databaseCount())
        .mapToLong(i -> keyspace.database(i).dataBytes())
        .sum();
  }

  private void stats(Call call) {
    long used = usedBytes();
    long keys = server.keyspace().keyCount();
    Reply reply = call.reply();
    reply.map(8);
    reply.field("peak.allocated", peakBytes);
    reply.field("total.allocated", used);
    reply.field("startup.allocated", MemoryLimit.BASE_BYTES);
    reply.field("clients.normal", server.network().bufferBytes());
    reply.field("overhead.total", used - datasetBytes());
    reply.field("keys.count", keys);
    reply.field("keys.bytes-per-key", keys == 0 ? 0 : (used - MemoryLimit.BASE_BYTES) / keys);
    reply.field("dataset.bytes", datasetBytes());
  }

  private void addInfo(InfoSections.Fields fields) {
    long used = usedBytes();
    long resident = ProcessUsage.now().residentBytes();
    Runtime runtime = Runtime.getRuntime();
    addBytes(fields, "used_memory", used);
    addBytes(fields, "used_memory_rss", resident);
    addBytes(fields, "used_memory_peak", peakBytes);
    addBytes(fields, "maxmemory", limit.maxMemory());
    fields
        .add("maxmemory_policy", Config.spell(server.keyspace().access().policy()))
        .add("used_memory_overhead", used - datasetBytes())
        .add("used_memory_startup", MemoryLimit.BASE_BYTES)
        .add("used_memory_dataset", datasetBytes())
        .add("mem_fragmentation_ratio", InfoCommand.decimal((double) resident / used, 2))
        .add("mem_not_counted_for_evict", 0)
        .add("mem_clients_normal", server.network().bufferBytes())
        .add("mem_allocator", "jvm")
        .add("jvm_heap_used", runtime.totalMemory() - runtime.freeMemory())
        .add("jvm_heap_max", runtime.maxMemory())
        .add("jvm_data_limit", HeapBudget.DATA_BYTES)
        .add("lazyfree_pending_objects", 0)
        .add("lazyfreed_objects", 0);
  }

  private static void addBytes(InfoSections.Fields fields, String name, long bytes) {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
    String amount = InfoCommand.decimal(Math.scalb((double) bytes, -10 * unit), unit == 0 ? 0 : 2);
    fields.add(name, bytes).add(name + "_human", amount + "BKMGTPE".charAt(unit));
  }
}

package io.redquake.benchmarks.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.protocol.script.Sha1;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.bundled.StockWorkload;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/**
 * One row of the speed table.
 *
 * @param range the random numbers in {@code commands} are below this
 * @param commands one operation, as valkey-benchmark takes it
 * @param counted the command whose calls are the operations
 */
record Work(String name, Data data, int depth, int range, String commands, String counted) {
  /** What the server holds meanwhile, as the commands that make it. */
  record Data(int valueBytes, long count, ObjLongConsumer<RespWriter> command) {
    void load(Session session) {
      session.call("FLUSHALL", "SYNC");
      session.load(count, command);
    }
  }

  private static final int KEYS = 100_000;
  private static final int MILLION = 1_000_000;
  private static final int SMALL_KEYS = 10_000;
  private static final int SMALL_SIZE = 16;
  private static final int DEPTH = 16;
  private static final String VALUE = "x".repeat(32);

  static List<Work> all() {
    List<Work> all = new ArrayList<>();
    Data cache = strings(KEYS, 32);
    for (int depth : new int[] {64, 16, 1}) {
      addGetAndSet(all, "depth " + depth, cache, depth);
    }
    all.add(stock());
    String transfer = "MULTI ; DECRBY account:# 5 ; INCRBY account:# 5 ; INCR ledger:# ; EXEC";
    all.add(new Work("MULTI/EXEC transfer", strings(0, 32), DEPTH, SMALL_KEYS, transfer, "exec"));
    addSmallCollections(all);
    addLargeCollections(all);
    addGetAndSet(all, "1 KB", strings(KEYS, 1024), DEPTH);
    addGetAndSet(all, "1 MB", strings(200, 1 << 20), 1);
    addGetAndSet(all, "10 million keys", strings(10 * MILLION, 32), DEPTH);
    return all;
  }

  /** Keys of 16 bytes. */
  static Data strings(int count, int valueBytes) {
    byte[] value = new byte[valueBytes];
    return new Data(valueBytes, count, (out, i) -> out.command("SET", name("key", i), value));
  }

  private static void addGetAndSet(List<Work> all, String title, Data data, int depth) {
    all.add(new Work("GET, " + title, data, depth, (int) data.count, "GET key:#", "get"));
    all.add(new Work("SET, " + title, data, depth, (int) data.count, "SET key:# __data__", "set"));
  }

  private static Work stock() {
    Data script =
        new Data(32, 1, (out, _) -> out.command("SCRIPT", "LOAD", StockWorkload.SELL_SCRIPT));
    String call =
        "EVALSHA " + sha1(StockWorkload.SELL_SCRIPT) + " 2 item:# ledger:# 1000000000 1 -1";
    return new Work("Stock script", script, DEPTH, SMALL_KEYS, call, "evalsha");
  }

  /** A command or two at a random one of 10,000 keys with 16 elements each. */
  private static void addSmallCollections(List<Work> all) {
    long count = (long) SMALL_KEYS * SMALL_SIZE;
    Data hashes =
        new Data(32, count, (out, i) -> out.command("HSET", smallKey(i), element(i), VALUE));
    Data lists = new Data(32, count, (out, i) -> out.command("RPUSH", smallKey(i), VALUE));
    Data sets = new Data(32, count, (out, i) -> out.command("SADD", smallKey(i), element(i)));
    Data sorted =
        new Data(
            32, count, (out, i) -> out.command("ZADD", smallKey(i), i % SMALL_SIZE, element(i)));
    add(all, "small", hashes, SMALL_KEYS, "HGET key:# e8", "HSET key:# e8 __data__");
    add(all, "small", lists, SMALL_KEYS, "LRANGE key:# 0 9", "LPUSH key:@ __data__ ; RPOP key:@");
    add(all, "small", sets, SMALL_KEYS, "SISMEMBER key:# e8", "SADD key:@ new ; SREM key:@ new");
    add(all, "small", sorted, SMALL_KEYS, "ZRANGE key:# 0 9", "ZADD key:# # e8");
  }

  private static void addLargeCollections(List<Work> all) {
    Data hash = new Data(32, MILLION, (out, i) -> out.command("HSET", "big", name("e", i), VALUE));
    Data list = new Data(32, MILLION, (out, _) -> out.command("RPUSH", "big", VALUE));
    Data set = new Data(32, MILLION, (out, i) -> out.command("SADD", "big", name("e", i)));
    Data sorted = new Data(32, MILLION, (out, i) -> out.command("ZADD", "big", i, name("e", i)));
    add(all, "million", hash, MILLION, "HGET big e:#", "HSET big e:# __data__");
    add(all, "million", list, MILLION, "LRANGE big 0 9", "LPUSH big __data__ ; RPOP big");
    add(all, "million", set, MILLION, "SISMEMBER big e:#", "SREM big e:@ ; SADD big e:@");
    add(all, "million", sorted, MILLION, "ZRANK big e:#", "ZADD big # e:#");
  }

  private static void add(List<Work> all, String size, Data data, int range, String... operations) {
    for (String operation : operations) {
      List<String> names =
          Stream.of(operation.split(" ; ", -1)).map(command -> command.split(" ", 2)[0]).toList();
      String title = String.join(" and ", names) + ", " + size;
      all.add(
          new Work(
              title, data, DEPTH, range, operation, names.getFirst().toLowerCase(Locale.ROOT)));
    }
  }

  /** In {@link #commands}, each # is a random number, and all @ are the same one. */
  List<Object> generatorArguments() {
    List<Object> words =
        new ArrayList<>(List.of("-P", depth, "-r", range, "-d", data.valueBytes, "--"));
    words.addAll(
        List.of(commands.replace("#", "__rand_int__").replace("@", "__rand_1st__").split(" ", -1)));
    return words;
  }

  private static String smallKey(long index) {
    return name("key", index / SMALL_SIZE);
  }

  private static String element(long index) {
    return "e" + index % SMALL_SIZE;
  }

  /** With twelve digits, as valkey-benchmark writes its random numbers. */
  private static String name(String prefix, long number) {
    return prefix + ":" + Long.toString(1_000_000_000_000L + number).substring(1);
  }

  private static String sha1(String text) {
    return Sha1.hex(text.getBytes(UTF_8));
  }
}

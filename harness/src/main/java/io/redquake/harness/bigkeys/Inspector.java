package io.redquake.harness.bigkeys;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.bigkeys.HotKey;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks closely at keys that may be big, in batches, with commands of bounded cost only. */
final class Inspector {
  private static final int BATCH_KEYS = 200;

  /** Keeps one round trip of sizing to a millisecond or two of the server's time. */
  private static final int SAMPLES_PER_ROUND_TRIP = 10_000;

  private static final long NO_SUCH_KEY_TTL = -2;
  private static final Map<String, String> LENGTH_COMMANDS =
      Map.of(
          "string", "STRLEN",
          "list", "LLEN",
          "set", "SCARD",
          "zset", "ZCARD",
          "hash", "HLEN",
          "stream", "XLEN",
          "array", "ARCOUNT");

  private static final class Suspect {
    final byte[] key;
    long bytes;
    long elements = Findings.NONE;
    String type = "none";
    @Nullable String encoding;

    Suspect(byte[] key, long bytes) {
      this.key = key;
      this.bytes = bytes;
    }

    boolean isString() {
      return type.equals("string");
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Hot(byte[] key, long frequency) {}

  private final Session session;
  private final String node;
  private final int database;
  private final int samples;
  private final Findings findings;
  private final List<Hot> hot = new ArrayList<>();
  private final List<Suspect> suspects = new ArrayList<>();

  Inspector(Session session, String node, int database, int samples, Findings findings) {
    this.session = session;
    this.node = node;
    this.database = database;
    this.samples = samples;
    this.findings = findings;
    // From Redis 7.2 on, this keeps the length commands from making a key look recently used.
    var _ = session.attempt("CLIENT", "NO-TOUCH", "ON");
  }

  boolean tellsUsage(byte[] key) {
    boolean denied = session.attempt("MEMORY", "USAGE", key).isError();
    if (denied) {
      findings.note(
          "The server denies MEMORY USAGE, so collections were judged by their length alone.");
    }
    return !denied;
  }

  /** Only a server with an LFU eviction policy counts uses. */
  boolean tellsFrequency(byte[] key) {
    return !session.attempt("OBJECT", "FREQ", key).isError();
  }

  void add(byte[] key, long usageBytes) {
    suspects.add(new Suspect(key, usageBytes));
    if (suspects.size() >= BATCH_KEYS) {
      flush();
    }
  }

  void addHot(byte[] key, long frequency) {
    hot.add(new Hot(key, frequency));
    if (hot.size() >= BATCH_KEYS) {
      flushHot();
    }
  }

  void flush() {
    flushHot();
    ask(suspects, one -> List.of("TYPE", one.key), Inspector::takeType);
    suspects.removeIf(
        one -> one.type.equals("none") || (one.isString() && one.bytes >= 0 && !isBig(one)));
    ask(
        those(one -> LENGTH_COMMANDS.containsKey(one.type)),
        one -> List.of(LENGTH_COMMANDS.getOrDefault(one.type, ""), one.key),
        Inspector::takeLength);
    sizeAgain(
        those(one -> one.bytes >= 0 && one.elements > Sieve.SAMPLES && samples > Sieve.SAMPLES));
    suspects.removeIf(one -> !isBig(one));
    ask(
        suspects,
        one -> List.of("OBJECT", "ENCODING", one.key),
        (one, reply) -> one.encoding = reply.isError() || reply.isNull() ? null : reply.text());
    ask(suspects, one -> List.of("PTTL", one.key), this::report);
    suspects.clear();
  }

  /** Without maxmemory, older servers let keys share a small integer, and so its counter. */
  private void flushHot() {
    session.pipeline(
        hot.size(),
        (out, i) -> out.command("OBJECT", "REFCOUNT", hot.get((int) i).key),
        (owners, i) -> {
          Hot one = hot.get((int) i);
          if (owners.longOr(1) == Integer.MAX_VALUE) {
            findings.note(
                "Keys that hold a small integer share one counter, so none of them is listed as hot.");
          } else {
            findings.addHot(one.key, database, one.frequency, HotKey.Source.LFU_COUNTER);
          }
        });
    hot.clear();
  }

  /** With more samples, so that neither a few huge elements nor their absence misleads. */
  private void sizeAgain(List<Suspect> collections) {
    for (int from = 0, to = 0; from < collections.size(); from = to) {
      for (long read = 0; to < collections.size() && read < SAMPLES_PER_ROUND_TRIP; to++) {
        read += Math.min(collections.get(to).elements, samples);
      }
      ask(
          collections.subList(from, to),
          one -> List.of("MEMORY", "USAGE", one.key, "SAMPLES", samples),
          (one, reply) -> one.bytes = reply.longOr(one.bytes));
    }
  }

  private static void takeType(Suspect one, ReplyReader reply) {
    if (isAnswer(reply)) {
      one.type = reply.text();
    }
  }

  private static void takeLength(Suspect one, ReplyReader reply) {
    if (!isAnswer(reply)) {
      one.bytes = 0;
    } else if (one.isString()) {
      one.elements = 1;
      one.bytes = reply.longOr(0);
    } else {
      one.elements = reply.longOr(0);
    }
  }

  /** A key may change its type or its node meanwhile; any other refusal would hide a finding. */
  private static boolean isAnswer(ReplyReader reply) {
    if (reply.isError() && !reply.text().matches("(?s)(WRONGTYPE|MOVED|ASK) .*")) {
      throw new RunException("The server refused to describe a key: " + reply.text());
    }
    return !reply.isError();
  }

  private void report(Suspect one, ReplyReader ttl) {
    long millis = ttl.longOr(Findings.NONE);
    if (millis != NO_SUCH_KEY_TTL) {
      long fromStart = millis < 0 ? Findings.NONE : millis + findings.elapsedMillis();
      findings.add(
          new Findings.Seen(
              one.key, node, database, one.type, one.elements, one.bytes, one.encoding, fromStart));
    }
  }

  private boolean isBig(Suspect one) {
    return findings.limits().isBig(one.isString(), one.elements, one.bytes);
  }

  private List<Suspect> those(Predicate<Suspect> wanted) {
    return suspects.stream().filter(wanted).toList();
  }

  private void ask(
      List<Suspect> some,
      Function<Suspect, List<?>> command,
      BiConsumer<Suspect, ReplyReader> onReply) {
    session.pipeline(
        some.size(),
        (out, i) -> out.command(command.apply(some.get((int) i)).toArray()),
        (reply, i) -> onReply.accept(some.get((int) i), reply));
  }
}

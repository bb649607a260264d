package io.redquake.harness.run;

import io.redquake.harness.target.Info;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.reports.facts.Fact;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a server says of itself before the run. It may deny any of it. */
public record ServerProfile(Info info, Map<String, String> settings, boolean deniesConfig) {
  private static final List<String> DURABILITY =
      List.of("appendonly", "appendfsync", "save", "maxmemory", "maxmemory-policy");
  private static final List<String> SPEED =
      List.of("io-threads", "lazyfree-lazy-user-del", "slowlog-log-slower-than");

  /** {@code started} is what Redquake set on a server of its own. */
  static ServerProfile read(Session session, Map<String, String> started) {
    requireServing(session);
    Info info = Info.of(session, "default");
    Map<String, String> settings = new LinkedHashMap<>();
    List<String> names = Stream.concat(DURABILITY.stream(), SPEED.stream()).toList();
    session.pipeline(
        names.size(),
        (out, i) -> out.command("CONFIG", "GET", names.get((int) i)),
        (reply, i) -> {
          if (reply.elements() == 2) {
            settings.put(names.get((int) i), reply.next().next().text());
          }
        });
    boolean deniesConfig = settings.isEmpty();
    for (String name : List.of("maxmemory", "maxmemory-policy")) {
      String value = info.text(name.replace('-', '_'));
      if (!value.isEmpty()) {
        settings.putIfAbsent(name, value);
      }
    }
    started.forEach(settings::putIfAbsent);
    return new ServerProfile(info, settings, deniesConfig);
  }

  /** A server that merely denies PING counts as serving. */
  static void requireServing(Session session) {
    ReplyReader ping = session.attempt("PING");
    if (ping.isError() && !ping.text().matches("(?s)(NOPERM|ERR unknown).*")) {
      throw new RunException(
          ping.text().startsWith("NOAUTH")
              ? "The server wants a password: put it in the URI, as in redis://:PASSWORD@HOST, or"
                  + " in REDQUAKE_PASSWORD"
              : "The server refused PING: " + ping.text());
    }
  }

  /** The server's product and version, or nothing if it will not say. */
  public static String describe(Session session) {
    ServerProfile profile = read(session, Map.of());
    String product = profile.product();
    return product == null ? "" : product + " " + profile.version(product);
  }

  List<Fact> facts() {
    List<Fact> facts = new ArrayList<>();
    String product = product();
    facts.add(new Fact.Server(product, version(product), settings));
    if (info.fields().isEmpty()) {
      facts.add(
          new Fact.Note(
              "The server denies INFO, so its version, CPU, memory and evictions are missing."));
    }
    if (deniesConfig) {
      facts.add(new Fact.Note("The server denies CONFIG GET, so its settings are missing."));
    }
    return facts;
  }

  /** False only if its settings rule eviction out. */
  boolean canEvict() {
    return !"0".equals(settings.get("maxmemory"))
        && !"noeviction".equals(settings.get("maxmemory-policy"));
  }

  String durabilityText() {
    String known =
        DURABILITY.stream()
            .filter(settings::containsKey)
            .map(name -> name + " " + settings.get(name))
            .map(text -> text.endsWith(" ") ? text + "\"\"" : text)
            .collect(Collectors.joining(", "));
    return known.isEmpty() ? "settings unknown" : known;
  }

  private @Nullable String product() {
    if (!info.text("server_name").isEmpty()) {
      return info.text("server_name");
    }
    return Stream.of("redquake", "dragonfly", "garnet", "kvrocks", "redis")
        .filter(name -> info.fields().containsKey(name + "_version"))
        .findFirst()
        .orElse(null);
  }

  private @Nullable String version(@Nullable String product) {
    return info.fields().getOrDefault(product + "_version", info.fields().get("redis_version"));
  }
}

package io.redquake.harness.target;

import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings of a started server. They reach it in a file, so that no process list shows them.
 */
public final class ServerConfig {
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9._-]*");
  private static final String DEBUG_SETTING = "enable-debug-command";
  private static final Set<String> REDQUAKES_OWN =
      Set.of("bind", "dir", "daemonize", "logfile", "supervised");
  private static final Set<String> SEVERAL_WORDS =
      Set.of(
          "save",
          "sentinel",
          "user",
          "rename-command",
          "loadmodule",
          "replicaof",
          "slaveof",
          "client-output-buffer-limit",
          "oom-score-adj-values",
          "latency-tracking-info-percentiles",
          "shutdown-on-sigint",
          "shutdown-on-sigterm");

  /** A setting with several values takes a line for each. */
  private final Map<String, List<String>> values;

  private ServerConfig(Map<String, List<String>> values) {
    this.values = values;
  }

  static ServerConfig of(String name, List<String> lines) {
    return new ServerConfig(Map.of(name, lines));
  }

  static ServerConfig read(Settings target) {
    Map<String, List<String>> values = new LinkedHashMap<>();
    Map<String, Object> resolved = new LinkedHashMap<>();
    Map<String, Node> given = target.node("config").map(n -> n.asMap("config")).orElse(Map.of());
    given.forEach((key, node) -> {
      String name = checkedName(key, node);
      // An empty value is a value: save "" turns snapshots off.
      List<Node> items = node.isBlank() ? List.of(node) : node.asList();
      values.put(name, items.stream().map(item -> checkedValue(name, item)).toList());
      if (!Secrets.isSecretSetting(name)) {
        resolved.put(name, node.plain());
      }
    });
    target.resolveAs("config", resolved.isEmpty() ? null : resolved);
    return new ServerConfig(values);
  }

  public Optional<String> value(String name) {
    return values.getOrDefault(name, List.of()).stream().reduce((_, later) -> later);
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  /** These settings and one more, unless they have it. */
  ServerConfig withDefault(String name, String value) {
    Map<String, List<String>> more = new LinkedHashMap<>(values);
    more.putIfAbsent(name, List.of(value));
    return new ServerConfig(more);
  }

  /**
   * Starts a server with DEBUG allowed {@code from} there. Before Redis 7 it is allowed anyway, and
   * only trying shows that the setting is unknown.
   */
  <T> T startWithDebug(String from, Function<ServerConfig, T> start) {
    try {
      return start.apply(withDefault(DEBUG_SETTING, from));
    } catch (RunException e) {
      if (values.containsKey(DEBUG_SETTING)
          || !String.valueOf(e.getMessage()).contains(">>> '" + DEBUG_SETTING)) {
        throw e;
      }
      return start.apply(this);
    }
  }

  /** Makes every acknowledged write outlive a kill, as far as the scenario left that open. */
  public ServerConfig durable() {
    boolean chosen =
        values.containsKey("appendonly")
            || (values.containsKey("save") && !values.containsKey("appendfsync"));
    return chosen ? this : withDefault("appendonly", "yes").withDefault("appendfsync", "always");
  }

  /** The password of the default user. */
  Optional<String> password() {
    return values.getOrDefault("user", List.of()).stream()
        .filter(rule -> rule.startsWith("default "))
        .flatMap(ServerConfig::passwordsOfRule)
        .findFirst()
        .or(() -> value("requirepass"))
        .filter(password -> !password.isEmpty());
  }

  Map<String, String> withoutSecrets() {
    Map<String, String> shown = new LinkedHashMap<>();
    values.forEach((name, lines) -> shown.put(name, String.join(" ", lines)));
    shown.keySet().removeIf(Secrets::isSecretSetting);
    return shown;
  }

  /** A server quotes the line of its file that it rejects. */
  String maskSecrets(String log) {
    List<String> secrets = new ArrayList<>();
    values.forEach((name, lines) -> {
      for (String line : Secrets.isSecretSetting(name) ? lines : List.<String>of()) {
        secrets.addAll(List.of(line, quoted(line)));
        passwordsOfRule(line).forEach(secrets::add);
      }
    });
    return Secrets.mask(log, secrets);
  }

  /** The text of a redis.conf. */
  String fileText() {
    return values.entrySet().stream()
        .flatMap(entry -> entry.getValue().stream().map(value -> line(entry.getKey(), value)))
        .collect(Collectors.joining());
  }

  private static String line(String name, String value) {
    return name
        + " "
        + (SEVERAL_WORDS.contains(name) && !value.isBlank() ? value : quoted(value))
        + "\n";
  }

  static String quoted(String value) {
    return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static Stream<String> passwordsOfRule(String rule) {
    return Stream.of(rule.split(" ", -1))
        .filter(word -> word.startsWith(">"))
        .map(word -> word.substring(1));
  }

  private static String checkedName(String key, Node node) {
    String name = key.strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      // Only the first word: the rest may be a value, and the value a password.
      throw node.problem(
          "'" + name.split("[\\s=:]", 2)[0] + "…' is not the name of a server setting");
    }
    if (REDQUAKES_OWN.contains(name)) {
      throw node.problem(
          "'" + name + "' cannot be set: a started server runs on loopback in a scratch folder");
    }
    return name;
  }

  private static String checkedValue(String name, Node node) {
    String value = node.asText(name);
    if (value.chars().anyMatch(Character::isISOControl)) {
      throw node.problem("'" + name + "' must be one line of text");
    }
    if (name.equals("port")) {
      return Type.integer(1, 65_535).read(name, node).toString();
    }
    return switch (Secrets.isSecretSetting(name) ? "" : value.toLowerCase(Locale.ROOT)) {
      case "true", "yes" -> "yes";
      case "false", "no" -> "no";
      case "\"\"", "''" -> "";
      default -> value;
    };
  }
}

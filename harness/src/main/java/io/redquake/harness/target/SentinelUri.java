package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Tls;
import io.redquake.harness.topology.Seeds;
import io.redquake.workloads.settings.Type;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Somebody's group under Sentinel.
 *
 * @param first the first Sentinel's address, with the data nodes' login and use of TLS
 */
record SentinelUri(ServerUri first, List<Endpoint.Tcp> sentinels, String group) {
  private static final int DEFAULT_PORT = 26_379;
  private static final Pattern START =
      Pattern.compile("(?is)(rediss?)[-+]sentinel://(.*@)?([^/#]*)(.*)");
  private static final Pattern GROUP_THEN_DATABASE =
      Pattern.compile("/(?<group>[\\w.:-]+)(?<db>/[0-9]*)?");

  /** As Lettuce writes it. */
  private static final Pattern DATABASE_THEN_GROUP =
      Pattern.compile("(?<db>/[0-9]*)?#(?<group>[\\w.:-]+)");

  static boolean isOne(String text) {
    return START.matcher(text).matches();
  }

  static SentinelUri parse(String text) {
    Matcher parts = START.matcher(text);
    Matcher path =
        Stream.of(GROUP_THEN_DATABASE, DATABASE_THEN_GROUP)
            .map(form -> form.matcher(parts.matches() ? parts.group(4) : ""))
            .filter(Matcher::matches)
            .findFirst()
            .orElseThrow(() ->
                new Type.Explained(
                    "a Sentinel group is written redis-sentinel://HOST:PORT,HOST:PORT/GROUP"));
    List<Endpoint.Tcp> sentinels =
        Stream.of(parts.group(3).split(",", -1))
            .map(String::strip)
            .map(host ->
                ServerUri.hostAndPort(
                    host.matches(".*:[0-9]+") ? host : host + ":" + DEFAULT_PORT, 1))
            .toList();
    ServerUri first =
        ServerUri.parse(
            parts.group(1)
                + "://"
                + orEmpty(parts.group(2))
                + sentinels.getFirst()
                + orEmpty(path.group("db")));
    return new SentinelUri(first, sentinels, path.group("group"));
  }

  /** The data nodes' password is never sent to a Sentinel. */
  Seeds seeds(Endpoint node, @Nullable String sentinelPassword) {
    Endpoint.Login login = new Endpoint.Login(null, sentinelPassword, 0, false);
    Tls tls = node.tls();
    return new Seeds.Sentinel(
        sentinels.stream()
            .map(one ->
                new Endpoint(
                    one,
                    tls == null ? null : new Tls(tls.context(), one.host(), one.port()),
                    login))
            .toList(),
        group,
        node);
  }

  /** The URI without its password. */
  @Override
  public String toString() {
    String all = sentinels.stream().map(Object::toString).collect(Collectors.joining(","));
    return first
        .toString()
        .replace("://", "-sentinel://")
        .replace(first.address().toString(), all + "/" + group);
  }

  private static String orEmpty(@Nullable String text) {
    return text == null ? "" : text;
  }
}

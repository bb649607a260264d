package io.redquake.harness.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.harness.client.Endpoint;
import io.redquake.workloads.settings.Type;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The address of somebody's server. {@link java.net.URI} is not used: it rejects host names with
 * underscores and unescaped passwords, and quotes the password when it does.
 */
public record ServerUri(boolean secure, Endpoint.Address address, Endpoint.Login login) {
  private static final int DEFAULT_PORT = 6379;
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:\\[([0-9A-Za-z:.%_-]+)]|([\\p{L}\\p{N}._-]+))(?::([0-9]{1,9}))?");
  private static final Pattern DATABASE = Pattern.compile("(?:/([0-9]{1,9})?)?");
  private static final Pattern SOCKET = Pattern.compile("([^?]+)(?:\\?db=([0-9]{1,9}))?");

  /** Reads a URI. A failure is a {@link Type.Explained} that quotes nothing of the text. */
  public static ServerUri parse(String text) {
    int schemeEnd = text.indexOf("://");
    String scheme = text.substring(0, Math.max(0, schemeEnd)).toLowerCase(Locale.ROOT);
    String rest = text.substring(schemeEnd < 0 ? 0 : schemeEnd + 3);
    int at = scheme.equals("unix") && rest.startsWith("/") ? -1 : rest.lastIndexOf('@');
    String userInfo = rest.substring(0, Math.max(0, at));
    String place = rest.substring(at + 1);
    return switch (scheme) {
      case "redis", "valkey" -> tcp(false, userInfo, place);
      case "rediss", "valkeys" -> tcp(true, userInfo, place);
      case "unix" -> unix(userInfo, place);
      default ->
          throw new Type.Explained(
              "a URI must begin with redis://, rediss://, unix:// or redis-sentinel://");
    };
  }

  /** Reads {@code host}, {@code host:port} or {@code [::1]:port}. */
  public static Endpoint.Tcp hostAndPort(String text, int lowestPort) {
    Matcher parts = HOST_AND_PORT.matcher(text);
    if (!parts.matches()) {
      throw new Type.Explained(
          "the address must be HOST or HOST:PORT, with an IPv6 address in brackets");
    }
    int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
    if (port < lowestPort || port > 65_535) {
      throw new Type.Explained("the port must be from 1 to 65535");
    }
    return new Endpoint.Tcp(
        parts.group(1) == null ? parts.group(2) : parts.group(1).replace("%25", "%"), port);
  }

  /** The URI without its password. */
  @Override
  public String toString() {
    String user = login.user() == null ? "" : escape(login.user()) + "@";
    int database = login.database();
    if (address instanceof Endpoint.Unix socket) {
      String path = escape(socket.path()).replace("%2F", "/");
      return "unix://" + user + path + (database == 0 ? "" : "?db=" + database);
    }
    return (secure ? "rediss://" : "redis://")
        + user
        + address
        + (database == 0 ? "" : "/" + database);
  }

  private static ServerUri tcp(boolean secure, String userInfo, String place) {
    if (place.contains("?")) {
      throw new Type.Explained("the URI must not have options after a '?'");
    }
    int slash = place.contains("/") ? place.indexOf('/') : place.length();
    Matcher database = DATABASE.matcher(place.substring(slash));
    if (!database.matches()) {
      throw new Type.Explained("only a database's number may follow the address, as in /0");
    }
    return new ServerUri(
        secure, hostAndPort(place.substring(0, slash), 1), login(userInfo, database.group(1)));
  }

  private static ServerUri unix(String userInfo, String place) {
    Matcher parts = SOCKET.matcher(place);
    if (!parts.matches()) {
      throw new Type.Explained("a socket is written unix:///PATH or unix:///PATH?db=N");
    }
    return new ServerUri(
        false, new Endpoint.Unix(unescape(parts.group(1))), login(userInfo, parts.group(2)));
  }

  private static Endpoint.Login login(String userInfo, @Nullable String database) {
    String[] parts = userInfo.split(":", 2);
    return new Endpoint.Login(
        parts[0].isEmpty() ? null : unescape(parts[0]),
        parts.length < 2 || parts[1].isEmpty() ? null : unescape(parts[1]),
        database == null ? 0 : Integer.parseInt(database),
        false);
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static String unescape(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException _) {
      throw new Type.Explained("a % in the URI must be written %25");
    }
  }
}

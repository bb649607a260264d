package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Tls;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The login and the certificates for somebody's server: from its URI, scenario and environment. */
final class Credentials {
  private static final List<String> TLS_FILES = List.of("ca", "cert", "key");

  private Credentials() {}

  static void requireNoTlsFilesUnlessSecure(Settings target, String use) {
    for (String file : TLS_FILES) {
      if (target.find(file, Type.TEXT).isPresent()
          && !use.matches("(?is)(redis|valkey)s([-+]sentinel)?://.*")) {
        throw target.problem(file, "'" + file + "' is for TLS, which needs a rediss:// target");
      }
    }
  }

  static @Nullable String sentinelPassword(Map<String, String> environment) {
    return firstOf(environment.get("REDQUAKE_SENTINEL_PASSWORD"));
  }

  static Endpoint endpoint(
      Settings target, ServerUri uri, boolean resp3, Map<String, String> environment) {
    Endpoint.Login given = uri.login();
    String user = firstOf(given.user(), environment.get("REDQUAKE_USER"));
    String password =
        firstOf(
            given.password(),
            environment.get("REDQUAKE_PASSWORD"),
            environment.get("REDISCLI_AUTH"));
    if (given.user() != null && password == null) {
      // redis-cli reads a lone word as a password and most libraries as a user.
      throw new Type.Explained(
          "the word before the @ could be a user or a password. Write :PASSWORD@ or"
              + " USER:PASSWORD@, or USER@ with the password in REDQUAKE_PASSWORD");
    }
    Tls tls = uri.secure() && uri.address() instanceof Endpoint.Tcp tcp ? tls(target, tcp) : null;
    return new Endpoint(
        uri.address(), tls, new Endpoint.Login(user, password, given.database(), resp3));
  }

  private static Tls tls(Settings target, Endpoint.Tcp server) {
    Path authority = tlsFile(target, "ca");
    Path certificate = tlsFile(target, "cert");
    Path key = tlsFile(target, "key");
    if ((certificate == null) != (key == null)) {
      throw target.problem(key == null ? "cert" : "key", "'cert' and 'key' must be given together");
    }
    return Tls.load(server, authority, certificate, key);
  }

  private static @Nullable Path tlsFile(Settings target, String name) {
    Optional<String> text = target.find(name, Type.TEXT);
    if (text.isEmpty()) {
      return null;
    }
    if (text.get().contains("-----BEGIN")) {
      throw target.problem(name, "'" + name + "' must be a file's name, not its content");
    }
    Path file = target.file(text.get());
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw target.problem(name, "'" + name + "': cannot read " + file);
    }
    target.resolveAs(name, file.toString());
    return file;
  }

  private static @Nullable String firstOf(@Nullable String... candidates) {
    return Stream.of(candidates)
        .filter(Objects::nonNull)
        .filter(text -> !text.isEmpty())
        .findFirst()
        .orElse(null);
  }
}

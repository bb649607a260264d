package io.redquake.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * Finds the outside programs that tests need. A missing one skips the test, or fails it when {@code
 * REDQUAKE_REQUIRE_PROGRAMS} is set, as it is in CI.
 */
public final class Programs {
  private Programs() {}

  /** A program on {@code PATH}, such as {@code redis-server} or {@code chromium}. */
  public static Path onPath(String name) {
    return find(name).orElseGet(() -> missing(name + " is not on PATH"));
  }

  /** For a program whose tests may be skipped even in CI. */
  public static Optional<Path> find(String name) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** A program of Redis 7.2, the version that the reference server follows. */
  public static Path redis72(String name) {
    return installed("redis-7.2", name);
  }

  public static Path redis8(String name) {
    return installed("redis-8", name);
  }

  public static Path valkey9(String name) {
    return installed("valkey-9", name);
  }

  public static Path actionlint() {
    return installed("actionlint", "actionlint");
  }

  /** The root of the checkout. */
  public static Path projectRoot() {
    return Path.of(System.getProperty("redquake.root", ".."));
  }

  private static Path installed(String release, String name) {
    String fallback = System.getProperty("user.home") + "/.cache/redquake/servers";
    Path program =
        Path.of(System.getenv().getOrDefault("REDQUAKE_SERVERS", fallback), release, "bin", name);
    return Files.isExecutable(program) ? program : missing(program + " is not installed");
  }

  private static Path missing(String reason) {
    if (System.getenv("REDQUAKE_REQUIRE_PROGRAMS") != null) {
      throw new AssertionError(reason + ", and this test may not be skipped");
    }
    return Assumptions.abort(reason + "; .ci/install installs it");
  }
}

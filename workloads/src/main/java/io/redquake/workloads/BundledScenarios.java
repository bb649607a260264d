package io.redquake.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.workloads.settings.Spelling;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The scenarios that run by name. */
public final class BundledScenarios {
  private BundledScenarios() {}

  public static List<String> names() {
    return resource("index.txt").lines().toList();
  }

  /** Throws a {@link UsageException} if there is none of that name. */
  public static String text(String name) {
    String known = name.toLowerCase(Locale.ROOT);
    if (!names().contains(known)) {
      throw new UsageException(Spelling.unknown("scenario", name, names()));
    }
    return resource(known + ".yaml");
  }

  private static String resource(String file) {
    try (InputStream input = BundledScenarios.class.getResourceAsStream("scenarios/" + file)) {
      return new String(Objects.requireNonNull(input, file).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

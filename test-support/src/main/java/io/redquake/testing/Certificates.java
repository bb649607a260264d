package io.redquake.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Certificates for {@code localhost}, made by {@code openssl}. */
public final class Certificates {
  private Certificates() {}

  /** Writes {@code NAME.key} and {@code NAME.pem}, and returns the latter. */
  public static Path selfSigned(Path folder, String name) {
    List<String> command = new ArrayList<>(List.of(Programs.onPath("openssl").toString()));
    String request =
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
            + " -addext subjectAltName=DNS:localhost"
            + " -subj /CN=%1$s -keyout %1$s.key -out %1$s.pem".formatted(name);
    command.addAll(List.of(request.split(" ", -1)));
    try {
      Process openssl =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      if (openssl.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("openssl failed: " + command);
      }
      return folder.resolve(name + ".pem");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.redquake.server;

import io.redquake.server.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file {@code pidfile}, which holds the process's id while the server runs. */
final class PidFile {
  private PidFile() {}

  static void register(Server server) {
    Setting<String> name = server.config().text("pidfile", "").immutable();
    server
        .lifecycle()
        .onStart(() -> {
          if (!name.get().isEmpty()) {
            write(server, server.settings().resolve(name.get()));
          }
        });
  }

  /** As in Redis, the server runs on without the file. */
  private static void write(Server server, Path file) {
    try {
      Files.writeString(file, ProcessHandle.current().pid() + "\n");
      server.lifecycle().onClose(file.toFile()::delete);
    } catch (IOException e) {
      server.log().warning("Could not write the pidfile: " + e);
    }
  }
}

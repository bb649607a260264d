package io.redquake.server.persist;

import java.io.IOException;
import java.nio.file.Path;

/** A file that cannot be loaded. It has been left as it was. */
final class DamagedFileException extends IOException {
  private static final long serialVersionUID = 1;

  DamagedFileException(Path file, String problem) {
    super("Cannot load " + file + ": " + problem);
  }

  DamagedFileException(Path file, String problem, long offset) {
    this(file, problem + " at offset " + offset);
  }
}

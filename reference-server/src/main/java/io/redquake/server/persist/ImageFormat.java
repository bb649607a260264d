package io.redquake.server.persist;

import java.io.IOException;
import java.io.OutputStream;

/** Writes all data as one file. It is made on the command thread and used on another. */
interface ImageFormat {
  interface Writer {
    void key(SavedKey key) throws IOException;

    void end() throws IOException;
  }

  /** Writes what comes before the keys, function libraries included. */
  Writer start(OutputStream target) throws IOException;
}

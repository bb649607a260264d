package io.redquake.server.persist;

import io.redquake.server.Server;
import io.redquake.server.script.Libraries;
import io.redquake.server.store.Keyspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Reads the dump file or the log into the server, while nothing expires. */
final class Loader {
  interface Load {
    void run() throws IOException;
  }

  private final Server server;
  private final Keyspace keyspace;
  private final Libraries libraries;
  private final PersistSettings settings;
  private final Saves saves;
  private boolean running;

  Loader(Server server, Libraries libraries, PersistSettings settings, Saves saves) {
    this.server = server;
    this.keyspace = server.keyspace();
    this.libraries = libraries;
    this.settings = settings;
    this.saves = saves;
  }

  boolean isRunning() {
    return running;
  }

  void forgetData() {
    keyspace.flushAll();
    libraries.clear();
  }

  /** With {@code merge}, its keys and libraries may replace those that are there. */
  void loadOwnDump(boolean merge) throws IOException {
    run(() -> new DumpLoader(server, libraries, false).merging(merge).load(settings.dumpFile()));
  }

  void loadPrimarysDump(Path dump) throws IOException {
    run(() -> new DumpLoader(server, libraries, true).load(dump));
  }

  void replay(List<Path> files) throws IOException {
    run(() -> new LogReplay(server, libraries, settings.loadTruncated.get()).load(files));
  }

  private void run(Load load) throws IOException {
    long startNanos = System.nanoTime();
    keyspace.setLoading(true);
    running = true;
    try {
      load.run();
    } finally {
      keyspace.setLoading(false);
      running = false;
    }
    saves.markSaved();
    long millis = (System.nanoTime() - startNanos) / 1_000_000;
    server.log().notice("Loaded " + keyspace.keyCount() + " keys in " + millis + " ms");
  }
}

package io.redquake.server.persist;

import io.redquake.protocol.rdb.RdbException;
import io.redquake.protocol.rdb.RdbKey;
import io.redquake.protocol.rdb.RdbReader;
import io.redquake.protocol.rdb.RdbString;
import io.redquake.protocol.rdb.RdbVisitor;
import io.redquake.protocol.rdb.ValueVisitor;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.script.Libraries;
import io.redquake.server.store.Database;
import io.redquake.server.store.Keyspace;
import java.io.IOException;
import java.nio.file.Path;

/** Adds the content of a dump file to the server's data. */
final class DumpLoader implements RdbVisitor {
  private final Server server;
  private final Keyspace keyspace;
  private final Libraries libraries;
  private final boolean keepExpired;
  private final Slice name = new Slice();
  private boolean merges;

  /** Expired keys are kept where commands follow, which may have extended their lives in time. */
  DumpLoader(Server server, Libraries libraries, boolean keepExpired) {
    this.server = server;
    this.keyspace = server.keyspace();
    this.libraries = libraries;
    this.keepExpired = keepExpired;
  }

  /** Lets the file's keys and libraries replace those that are there, which is otherwise damage. */
  DumpLoader merging(boolean allowed) {
    merges = allowed;
    return this;
  }

  /** Returns the offset at which the dump ends. */
  long load(Path file) throws IOException {
    try {
      return RdbReader.read(file, this);
    } catch (RdbException e) {
      throw new DamagedFileException(file, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void functionLibrary(RdbString code, long offset) throws RdbException {
    try {
      libraries.load(code.copy(), merges);
    } catch (CommandException e) {
      throw new RdbException("A function library is refused (" + e.reply() + ")", offset);
    }
  }

  @Override
  public ValueVisitor key(RdbKey key) throws RdbException {
    if (key.database() >= keyspace.databaseCount()) {
      throw new RdbException(
          "The setting 'databases' is too low for database " + key.database(), key.offset());
    }
    Database database = keyspace.database((int) key.database());
    boolean expires = key.expiresAtMillis() != RdbKey.ABSENT;
    boolean wanted = keepExpired || !expires || key.expiresAtMillis() >= keyspace.nowMillis();
    long expiry = expires ? key.expiresAtMillis() : Database.NO_EXPIRY;
    return new ValueBuilder(server, key.type()) {
      @Override
      public void end(long offset) throws RdbException {
        super.end(offset);
        // Old versions of Redis could save an empty collection.
        if (wanted && !isEmpty()) {
          int before = database.size();
          store(database, view(name, key.name()), expiry, key.idleSeconds(), key.frequency());
          if (database.size() == before && !merges) {
            throw new RdbException("A key is there twice", key.offset());
          }
        }
      }
    };
  }
}

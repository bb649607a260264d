package io.redquake.server.persist;

import io.redquake.protocol.rdb.RdbKey;
import io.redquake.protocol.rdb.RdbWriter;
import io.redquake.server.Server;
import io.redquake.server.store.Database;
import io.redquake.server.store.Keyspace;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** An image as a dump file. */
final class DumpFormat implements ImageFormat {
  private record Size(int database, int keys, int expiringKeys) {}

  private final List<Size> sizes = new ArrayList<>();
  private final List<byte[]> libraries;
  private final boolean compression;
  private final boolean checksum;
  private final boolean logBase;
  private final long bytesUsed;

  DumpFormat(Keyspace keyspace, List<byte[]> libraries, PersistSettings settings, boolean logBase) {
    this.libraries = libraries;
    this.compression = settings.compression.get();
    this.checksum = settings.checksum.get();
    this.logBase = logBase;
    this.bytesUsed = keyspace.bytesUsed();
    for (int i = 0; i < keyspace.databaseCount(); i++) {
      Database database = keyspace.database(i);
      if (database.size() > 0) {
        sizes.add(new Size(i, database.size(), database.expiringSize()));
      }
    }
  }

  @Override
  public Writer start(OutputStream target) throws IOException {
    RdbWriter rdb = RdbWriter.startFile(target, compression);
    rdb.auxiliary("redis-ver", Server.REDIS_VERSION);
    rdb.auxiliary("redis-bits", Long.SIZE);
    rdb.auxiliary("ctime", System.currentTimeMillis() / 1_000);
    rdb.auxiliary("used-mem", bytesUsed);
    rdb.auxiliary("aof-base", logBase ? 1 : 0);
    for (byte[] source : libraries) {
      rdb.functionLibrary(source);
    }
    for (Size size : sizes) {
      rdb.database(size.database());
      rdb.sizeHint(size.keys(), size.expiringKeys());
    }
    return new Writer() {
      @Override
      public void key(SavedKey key) throws IOException {
        write(rdb, key);
      }

      @Override
      public void end() throws IOException {
        rdb.endFile(checksum);
      }
    };
  }

  private static void write(RdbWriter rdb, SavedKey key) throws IOException {
    rdb.database(key.database);
    if (key.expiryMillis != Database.NO_EXPIRY) {
      rdb.expiry(key.expiryMillis);
    }
    if (key.idleSeconds != RdbKey.ABSENT) {
      rdb.idle(key.idleSeconds);
    }
    if (key.frequency != RdbKey.ABSENT) {
      rdb.frequency(key.frequency);
    }
    rdb.key(SavedKey.rdbType(key.type), key.name, 0, key.name.length);
    if (key.elements == null) {
      rdb.string(key.string);
    } else {
      SavedKey.writeElements(rdb, key.type, key.elements);
    }
  }
}

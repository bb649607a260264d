package io.redquake.server.persist;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import io.redquake.server.number.Doubles;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.Database;
import io.redquake.server.store.ValueType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** An image as the commands that rebuild it, for {@code aof-use-rdb-preamble no}. */
final class CommandFormat implements ImageFormat.Writer {
  private static final int ELEMENTS_PER_COMMAND = 64;
  private static final int BUFFER_BYTES = 64 * 1024;

  private final OutputStream target;
  private final RespWriter out = new RespWriter();
  private int database = -1;

  CommandFormat(OutputStream target, List<byte[]> libraries) {
    this.target = target;
    libraries.forEach(source -> out.command("FUNCTION", "LOAD", source));
  }

  @Override
  public void key(SavedKey key) throws IOException {
    if (key.database != database) {
      database = key.database;
      out.command("SELECT", database);
    }
    if (key.elements == null) {
      out.command(commandFor(key.type), key.name, key.string);
    } else {
      collection(key, key.elements);
    }
    if (key.expiryMillis != Database.NO_EXPIRY) {
      out.command("PEXPIREAT", key.name, key.expiryMillis);
    }
    drainAbove(BUFFER_BYTES);
  }

  @Override
  public void end() throws IOException {
    drainAbove(0);
  }

  private void collection(SavedKey key, Cursor elements) throws IOException {
    long wordsEach = key.type == ValueType.HASH || key.type == ValueType.ZSET ? 2 : 1;
    for (int done = 0; elements.next(); done++) {
      if (done % ELEMENTS_PER_COMMAND == 0) {
        out.array(2 + wordsEach * Math.min(ELEMENTS_PER_COMMAND, elements.size() - done));
        out.bulk(commandFor(key.type)).bulk(key.name);
      }
      if (key.type == ValueType.ZSET) {
        out.bulk(Doubles.toBytes(elements.score()));
      }
      bulk(elements.element());
      if (key.type == ValueType.HASH) {
        bulk(elements.value());
      }
      drainAbove(BUFFER_BYTES);
    }
  }

  private static String commandFor(ValueType type) {
    return switch (type) {
      case STRING -> "SET";
      case LIST -> "RPUSH";
      case SET -> "SADD";
      case ZSET -> "ZADD";
      case HASH -> "HMSET";
    };
  }

  private void bulk(Slice word) {
    out.bulk(word.bytes(), word.offset(), word.length());
  }

  private void drainAbove(int bytes) throws IOException {
    if (out.size() > bytes) {
      target.write(out.buffer(), 0, out.size());
      out.clear();
    }
  }
}

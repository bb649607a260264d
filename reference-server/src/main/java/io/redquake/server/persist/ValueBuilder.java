package io.redquake.server.persist;

import io.redquake.protocol.rdb.RdbException;
import io.redquake.protocol.rdb.RdbKey;
import io.redquake.protocol.rdb.RdbString;
import io.redquake.protocol.rdb.RdbType;
import io.redquake.protocol.rdb.ValueVisitor;
import io.redquake.server.Server;
import io.redquake.server.base.Slice;
import io.redquake.server.store.AccessTracker;
import io.redquake.server.store.Container;
import io.redquake.server.store.Database;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.Entry;
import io.redquake.server.store.HashValue;
import io.redquake.server.store.Keyspace;
import io.redquake.server.store.ListValue;
import io.redquake.server.store.SetValue;
import io.redquake.server.store.SortedSetValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds one value from a dump, in the encoding that this server's limits give it. */
class ValueBuilder implements ValueVisitor {
  private final Keyspace keyspace;
  private final EncodingLimits limits;
  private final @Nullable Container collection;
  private final Slice first = new Slice();
  private final Slice second = new Slice();
  private long elements;

  ValueBuilder(Server server, RdbType type) {
    this.keyspace = server.keyspace();
    this.limits = server.encodingLimits();
    this.collection =
        switch (type.kind()) {
          case LIST -> new ListValue();
          case SET -> new SetValue();
          case SORTED_SET -> new SortedSetValue();
          case HASH -> new HashValue();
          // The reader refuses the last three before it shows an element.
          case STRING, STREAM, ARRAY, MODULE -> null;
        };
  }

  /** A string is not copied: it has to be stored before the reader goes on to another key. */
  @Override
  public void element(RdbString element) {
    view(first, element);
    elements++;
    if (collection instanceof ListValue list) {
      list.push(false, first, limits);
    } else if (collection instanceof SetValue set) {
      set.add(first, limits);
    }
  }

  @Override
  public void field(RdbString name, RdbString value) {
    elements++;
    ((HashValue) Objects.requireNonNull(collection))
        .put(view(first, name), view(second, value), limits);
  }

  @Override
  public void scored(RdbString member, double score) {
    elements++;
    ((SortedSetValue) Objects.requireNonNull(collection)).put(view(first, member), score, limits);
  }

  @Override
  public void end(long offset) throws RdbException {
    if (collection != null && collection.size() != elements) {
      throw new RdbException("An element is there twice in the value that ends", offset);
    }
  }

  boolean isEmpty() {
    return elements == 0;
  }

  /** Gives the key the value. The two figures of access may be {@link RdbKey#ABSENT}. */
  void store(Database database, Slice key, long expiryMillis, long idleSeconds, int frequency) {
    if (collection == null) {
      database.setString(key, first, expiryMillis);
    } else {
      database.put(key, collection, expiryMillis);
    }
    AccessTracker access = keyspace.access();
    boolean byFrequency = access.policy().countsFrequency();
    Entry entry =
        (byFrequency ? frequency : idleSeconds) == RdbKey.ABSENT ? null : database.peek(key);
    if (entry != null && byFrequency) {
      access.setFrequency(entry, frequency);
    } else if (entry != null) {
      access.setIdleSeconds(entry, idleSeconds);
    }
  }

  static Slice view(Slice target, RdbString source) {
    return target.wrap(source.bytes(), source.offset(), source.length());
  }
}

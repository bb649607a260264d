package io.redquake.server.command;

import io.redquake.server.Server;
import io.redquake.server.base.Slice;
import io.redquake.server.config.ConfigException;
import io.redquake.server.config.Setting;
import io.redquake.server.store.Database;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.Keyspace;

/** Publishes the keyspace's events as {@code notify-keyspace-events} asks. */
final class KeyspaceEvents {
  /** What the letter A stands for: all classes before NEW_KEY. */
  private static final int ALL = EventClass.NEW_KEY.bit() - 1;

  private final Keyspace keyspace;
  private final PubSub pubSub;
  private final Setting<Integer> mask;

  private KeyspaceEvents(Server server, PubSub pubSub) {
    this.pubSub = pubSub;
    keyspace = server.keyspace();
    mask =
        server
            .config()
            .custom("notify-keyspace-events", 0, KeyspaceEvents::parse, KeyspaceEvents::format);
  }

  static void register(Server server, PubSub pubSub) {
    KeyspaceEvents events = new KeyspaceEvents(server, pubSub);
    events.mask.onChange(events::apply);
    server.lifecycle().onStart(events::apply);
  }

  private void apply() {
    keyspace.setEventListener(mask.get(), this::publish);
  }

  private void publish(String event, Database database, Slice key) {
    if ((mask.get() & EventClass.KEYSPACE_CHANNEL.bit()) != 0) {
      pubSub.publish(Slice.of("__keyspace@" + database.index() + "__:" + key), Slice.of(event));
    }
    if ((mask.get() & EventClass.KEYEVENT_CHANNEL.bit()) != 0) {
      pubSub.publish(Slice.of("__keyevent@" + database.index() + "__:" + event), key);
    }
  }

  private static int parse(String letters) {
    if (!letters.matches("[Ag$lshzxeKEtmdn]*+")) {
      throw new ConfigException("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
    }
    int mask = letters.contains("A") ? ALL : 0;
    for (EventClass kind : EventClass.values()) {
      mask |= letters.indexOf(kind.letter()) >= 0 ? kind.bit() : 0;
    }
    return mask;
  }

  private static String format(int mask) {
    boolean all = (mask & ALL) == ALL;
    StringBuilder letters = new StringBuilder(all ? "A" : "");
    for (EventClass kind : EventClass.values()) {
      if ((mask & kind.bit() & (all ? ~ALL : ~0)) != 0) {
        letters.append(kind.letter());
      }
    }
    return letters.toString();
  }
}

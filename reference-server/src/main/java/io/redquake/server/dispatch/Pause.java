package io.redquake.server.dispatch;

import io.redquake.server.store.Keyspace;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CLIENT PAUSE: holds commands back, all or only those that may write. */
public final class Pause {
  private final Keyspace keyspace;
  private final Set<Client> held = new LinkedHashSet<>();
  private boolean active;
  private boolean all;
  private long endMillis;

  Pause(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  /** A pause on top of another lasts as long as the longer, and is as strict as the stricter. */
  public void begin(long untilMillis, boolean allCommands) {
    active = true;
    all |= allCommands;
    endMillis = Math.max(endMillis, untilMillis);
    keyspace.setRemovalsPaused(true);
  }

  public boolean isActive() {
    return active;
  }

  public void endIfDue() {
    if (active && System.currentTimeMillis() >= endMillis) {
      end();
    }
  }

  public void end() {
    active = false;
    all = false;
    endMillis = 0;
    keyspace.setRemovalsPaused(false);
    held.forEach(Client::unblock);
    held.clear();
  }

  /** Blocks the client, if a command with these flags has to wait. */
  boolean holds(Client client, int flags) {
    if (!active || (!all && (flags & (Flags.WRITE | Flags.MAY_REPLICATE)) == 0)) {
      return false;
    }
    if (client.role() != Client.Role.NORMAL) {
      return false;
    }
    held.add(client);
    client.block(
        new Client.Blocker() {
          @Override
          public void abandon() {
            held.remove(client);
          }

          @Override
          public boolean interrupt(@Nullable String error) {
            return false;
          }
        });
    return true;
  }
}

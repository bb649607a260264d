package io.redquake.server.dispatch;

import io.redquake.protocol.resp.Printable;
import io.redquake.server.base.Slice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The clients that have sent MONITOR. */
public final class Monitors {
  private final List<Client> clients = new ArrayList<>();

  public void add(Client client) {
    client.setMonitor(true);
    clients.add(client);
  }

  public void remove(Client client) {
    if (client.isMonitor()) {
      client.setMonitor(false);
      clients.remove(client);
    }
  }

  public boolean isEmpty() {
    return clients.isEmpty();
  }

  /** The dispatcher shows all but SKIP_MONITOR commands; EVAL shows itself, before it runs. */
  public void show(Call call) {
    if (clients.isEmpty()) {
      return;
    }
    Instant now = Instant.now();
    Link link = call.client().link();
    StringBuilder line = new StringBuilder();
    line.append(
        String.format(
            Locale.ROOT,
            "+%d.%06d [%d %s]",
            now.getEpochSecond(),
            now.getNano() / 1_000,
            call.db().index(),
            link == null ? call.client().labels().origin : link.remoteAddress()));
    for (int i = 0; i < call.count(); i++) {
      line.append(' ')
          .append(
              call.isRedacted(i)
                  ? "\"(redacted)\""
                  : Printable.quote(call.buffer(), call.offset(i), call.length(i)));
    }
    byte[] bytes = Slice.of(line.append("\r\n").toString()).bytes();
    for (Client client : List.copyOf(clients)) {
      client.push(bytes, bytes.length);
    }
  }
}

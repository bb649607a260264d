package io.redquake.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Link;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One replica, as its primary sees it: it gets a dump, and then all that has changed since. */
final class Replica {
  enum State {
    /** It has not asked for data yet. */
    INTRODUCING,
    WAITING_FOR_TURN,
    WAITING_FOR_DUMP,
    RECEIVING_DUMP,
    ONLINE
  }

  private static final int CHUNK_BYTES = 256 * 1024;

  /** Redis's default output limit for a replica, here for what piles up behind its dump. */
  private static final int MAX_HELD_BYTES = 256 << 20;

  final Client client;
  State state = State.INTRODUCING;
  String host;
  int port;

  /** With the old SYNC, a replica gets no offset and acknowledges none. */
  boolean knowsOffsets;

  /** Negative until the replica has loaded its dump and said so. */
  long acknowledgedOffset = -1;

  long heardMillis = System.currentTimeMillis();

  private final Link link;
  private final RespWriter held = new RespWriter(0);
  private @Nullable InputStream dump;

  Replica(Client client) {
    this.client = client;
    this.link = Objects.requireNonNull(client.link());
    String address = link.remoteAddress();
    host = address.substring(0, address.lastIndexOf(':')).replaceAll("[\\[\\]]", "");
  }

  /** One that is loading says nothing for as long as that takes. */
  boolean isTimedOut(int timeoutSeconds) {
    boolean shouldBeHeard = state == State.RECEIVING_DUMP || acknowledgedOffset >= 0;
    return shouldBeHeard && lagSeconds() > timeoutSeconds;
  }

  long lagSeconds() {
    return (System.currentTimeMillis() - heardMillis) / 1_000;
  }

  void send(String text) {
    client.push(text.getBytes(ISO_8859_1), text.length());
  }

  /** Takes the next bytes of the stream of changes. */
  void stream(byte[] resp, int offset, int length) {
    if (state == State.ONLINE) {
      client.reply().writer().raw(resp, offset, length);
      link.flushSoon();
    } else if (state == State.WAITING_FOR_DUMP || state == State.RECEIVING_DUMP) {
      if (length > MAX_HELD_BYTES - held.size()) {
        disconnect();
      } else {
        held.raw(resp, offset, length);
      }
    }
  }

  /** The file may be removed as soon as this returns. */
  void beginDump(Path file) throws IOException {
    dump = Files.newInputStream(file);
    state = State.RECEIVING_DUMP;
    heardMillis = System.currentTimeMillis();
    send("$" + Files.size(file) + "\r\n");
  }

  /** Sends more of the dump if the socket has taken the last, and returns whether it did. */
  boolean continueDump() throws IOException {
    if (dump == null || link.unsentBytes() >= CHUNK_BYTES) {
      return false;
    }
    byte[] chunk = dump.readNBytes(CHUNK_BYTES);
    client.push(chunk, chunk.length);
    heardMillis = System.currentTimeMillis();
    if (chunk.length < CHUNK_BYTES) {
      closeDump();
      state = State.ONLINE;
      stream(held.buffer(), 0, held.size());
      held.clearAndShrink(0);
    }
    return true;
  }

  void closeDump() throws IOException {
    if (dump != null) {
      dump.close();
      dump = null;
    }
  }

  void disconnect() {
    // Its own command may be running, and then the link closes later: no more may be sent.
    state = State.INTRODUCING;
    link.close();
  }
}

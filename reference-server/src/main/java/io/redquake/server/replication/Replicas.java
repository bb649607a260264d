package io.redquake.server.replication;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.command.InfoCommand;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Propagation;
import io.redquake.server.persist.Persistence;
import io.redquake.server.replication.Replica.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The primary's side: full syncs, the stream of changes, and what replicas say back. */
final class Replicas implements Propagation.Sink {
  private static final byte[] PING = new RespWriter().command("PING").toByteArray();
  private static final byte[] ASK_FOR_OFFSETS =
      new RespWriter().command("REPLCONF", "GETACK", "*").toByteArray();

  private final Server server;
  private final ReplicationSettings settings;
  private final Persistence persistence;
  private final Runnable onAcknowledgement;

  /** Closing a replica removes it, also in the middle of a loop over all. */
  private final List<Replica> replicas = new CopyOnWriteArrayList<>();

  private String historyId = InfoCommand.randomId();
  private long offset;
  private boolean streaming;
  private boolean offsetsWanted;
  private long seconds;
  private long fullSyncs;

  Replicas(
      Server server,
      ReplicationSettings settings,
      Persistence persistence,
      Runnable onAcknowledgement) {
    this.server = server;
    this.settings = settings;
    this.persistence = persistence;
    this.onAcknowledgement = onAcknowledgement;
    server.clients().onDisconnect(this::forget);
    server.loop().addBackgroundWork(this::step);
  }

  String historyId() {
    return historyId;
  }

  /** How many bytes of stream there have been. */
  long offset() {
    return offset;
  }

  long fullSyncs() {
    return fullSyncs;
  }

  /** Those that have asked for data. */
  List<Replica> attached() {
    return replicas.stream().filter(replica -> replica.state != State.INTRODUCING).toList();
  }

  int countAtOrPast(long wantedOffset) {
    int count = 0;
    for (Replica replica : replicas) {
      count += replica.state == State.ONLINE && replica.acknowledgedOffset >= wantedOffset ? 1 : 0;
    }
    return count;
  }

  long countGood() {
    return replicas.stream()
        .filter(replica -> replica.state == State.ONLINE && replica.acknowledgedOffset >= 0)
        .filter(replica -> replica.lagSeconds() <= settings.maxLagSeconds.get())
        .count();
  }

  /** Has replicas report at the end of this turn, once however many clients wait. */
  void askForOffsets() {
    offsetsWanted = true;
  }

  /** The data has been replaced, so the replicas have to start again. */
  void restartHistory() {
    attached().forEach(Replica::disconnect);
    historyId = InfoCommand.randomId();
  }

  @Override
  public int target() {
    return Propagation.TO_REPLICAS;
  }

  @Override
  public void append(byte[] resp, int start, int length) {

    offset += length;
    for (Replica replica : replicas) {
      try {
        replica.stream(resp, start, length);
      } catch (OutOfMemoryError e) {
        giveUp(replica, "the heap has no room for what it has yet to read");
      }
    }
  }

  /** SYNC and PSYNC. The answer to PSYNC follows when the dump begins. */
  void sync(Call call, boolean knowsOffsets) {
    Replica replica = replicaOf(call);
    if (replica.state == State.INTRODUCING) {
      replica.knowsOffsets = knowsOffsets;
      replica.state = State.WAITING_FOR_TURN;
      call.client().setRole(Client.Role.REPLICA);
      server.log().notice("Replica " + replica.host + ":" + replica.port + " asks for a full sync");
    }
  }

  /** REPLCONF. */
  void configure(Call call) {
    if (call.count() % 2 == 0) {
      throw CommandException.syntax();
    }
    for (int i = 1; i < call.count(); i += 2) {
      switch (call.text(i).toLowerCase(Locale.ROOT)) {
        case "listening-port" -> replicaOf(call).port = (int) call.longBetween(i + 1, 0, 65535);
        case "ip-address" -> replicaOf(call).host = hostName(call.text(i + 1));
        case "capa", "rdb-only" -> {}
        case "ack" -> {
          acknowledge(call, i + 1);
          return;
        }
        case "getack" -> {
          return;
        }
        default -> throw new CommandException("ERR Unrecognized REPLCONF option: " + call.text(i));
      }
    }
    call.reply().ok();
  }

  /** It goes into INFO, whose lines and fields it must not break. */
  private static String hostName(String text) {
    if (!text.matches("[\\w.:%-]{1,255}")) {
      throw new CommandException("ERR REPLCONF ip-address is not a host name or an address");
    }
    return text;
  }

  private void acknowledge(Call call, int index) {
    // No reply, not even an error: it would land in the stream.
    if (call.client().role() == Client.Role.REPLICA && call.isInteger(index)) {
      Replica replica = replicaOf(call);
      replica.acknowledgedOffset = Math.max(replica.acknowledgedOffset, call.longAt(index));
      replica.heardMillis = System.currentTimeMillis();
      onAcknowledgement.run();
    }
  }

  private Replica replicaOf(Call call) {
    for (Replica replica : replicas) {
      if (replica.client.id() == call.client().id()) {
        return replica;
      }
    }
    if (call.client().link() == null) {
      throw new CommandException("ERR Only a connection can be a replica");
    }
    replicas.add(new Replica(call.client()));
    return replicas.getLast();
  }

  private void forget(Client client) {
    for (Replica replica : List.copyOf(replicas)) {
      if (replica.client.id() == client.id()) {
        replicas.remove(replica);
        try {
          replica.closeDump();
        } catch (IOException e) {
          server.log().warning("Closing a replica's dump failed: " + e);
        }
      }
    }
  }

  void everySecond() {
    // A pause has to let the replicas catch up with a standing offset.
    boolean paused = server.dispatcher().pause().isActive();
    if (++seconds % settings.pingSeconds.get() == 0 && !attached().isEmpty() && !paused) {
      append(PING, 0, PING.length);
    }
    for (Replica replica : attached()) {
      if (replica.state == State.WAITING_FOR_TURN || replica.state == State.WAITING_FOR_DUMP) {
        replica.send("\n");
      } else if (replica.isTimedOut(settings.timeoutSeconds.get())) {
        server.log().warning("Replica " + replica.host + ":" + replica.port + " has timed out");
        replica.disconnect();
      }
    }
  }

  private boolean step() {
    if (replicas.isEmpty()) {
      return false;
    }
    if (offsetsWanted && streaming) {
      append(ASK_FOR_OFFSETS, 0, ASK_FOR_OFFSETS.length);
    }
    offsetsWanted = false;
    boolean more = false;
    for (Replica replica : replicas) {
      try {
        more |= replica.continueDump();
      } catch (IOException | OutOfMemoryError e) {
        giveUp(replica, e.toString());
      }
      if (replica.state == State.WAITING_FOR_TURN && !persistence.isWritingImage()) {
        startDump();
        more = true;
      }
    }
    return more;
  }

  /** One dump serves all that are waiting. */
  private void startDump() {
    if (!streaming) {
      streaming = true;
      server.propagation().addSink(this);
    }
    server.propagation().restartStream();
    for (Replica replica : replicas) {
      if (replica.state == State.WAITING_FOR_TURN) {
        replica.state = State.WAITING_FOR_DUMP;
        replica.send(
            replica.knowsOffsets ? "+FULLRESYNC " + historyId + " " + offset + "\r\n" : "");
        fullSyncs++;
      }
    }
    int port = server.network().settings().port.get();
    Path file = server.settings().directory().resolve("for-replicas-" + port + ".rdb");
    persistence.writeImage(file, failure -> sendDump(file, failure));
  }

  private void sendDump(Path file, @Nullable String failure) {
    for (Replica replica : replicas) {
      if (replica.state == State.WAITING_FOR_DUMP && failure != null) {
        giveUp(replica, failure);
      } else if (replica.state == State.WAITING_FOR_DUMP) {
        try {
          replica.beginDump(file);
        } catch (IOException e) {
          giveUp(replica, e.toString());
        }
      }
    }
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      server.log().warning("Removing " + file + " failed: " + e);
    }
  }

  private void giveUp(Replica replica, String reason) {
    server.log().warning("Dropping replica " + replica.host + ":" + replica.port + ": " + reason);
    replica.disconnect();
  }
}

package io.redquake.server.persist;

import static java.nio.file.StandardOpenOption.WRITE;

import io.redquake.protocol.rdb.RdbReader;
import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.Server;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import io.redquake.server.persist.LogReader.Found;
import io.redquake.server.script.Libraries;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Loads the files of an append-only log, in order. */
final class LogReplay {
  private static final long NONE = -1;
  private static final int MAX_SHOWN_BYTES = 40;

  private record Queued(Command command, Arguments arguments, long offset) {}

  private final Server server;
  private final Libraries libraries;
  private final boolean repairs;
  private final Client client;
  private final ReplayErrors errors;
  private final List<Queued> transaction = new ArrayList<>();
  private long transactionStart = NONE;

  LogReplay(Server server, Libraries libraries, boolean repairs) {
    this.server = server;
    this.libraries = libraries;
    this.repairs = repairs;
    this.client = server.clients().internal();
    this.errors = new ReplayErrors(server.log());
  }

  /** Nothing on disk changes unless all of it loads. */
  void load(List<Path> files) throws IOException {
    for (Path file : files) {
      if (!Files.exists(file)) {
        throw new DamagedFileException(file, "The manifest lists it, but it is missing");
      }
      if (Files.size(file) == 0 && file.toString().endsWith(".rdb")) {
        throw new DamagedFileException(file, "The data ends too early", 0);
      }
      long wholeBytes = replay(file);
      if (wholeBytes == Files.size(file)) {
        continue;
      }
      if (!file.equals(files.getLast())) {
        throw new DamagedFileException(file, "Other files follow, but it is cut off", wholeBytes);
      }
      if (!repairs) {
        throw new DamagedFileException(
            file, "aof-load-truncated is no, and the file is cut off", wholeBytes);
      }
      cut(file, wholeBytes);
    }
  }

  private void cut(Path file, long size) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      server
          .log()
          .warning(
              "%s ends inside a command or transaction: dropping %d bytes from offset %d"
                  .formatted(file, channel.size() - size, size));
      channel.truncate(size).force(true);
    }
  }

  /** Returns where the last whole command or transaction ends. */
  private long replay(Path file) throws IOException {
    long start = RdbReader.isDump(file) ? new DumpLoader(server, libraries, true).load(file) : 0;
    client.select(server.keyspace().database(0));
    try (Arena arena = Arena.ofConfined();
        FileChannel channel = FileChannel.open(file)) {
      LogReader reader =
          new LogReader(
              channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena), start);
      while (reader.next(file) == Found.COMMAND) {
        take(file, reader.arguments(), reader.commandStart());
      }
      return transactionStart != NONE ? transactionStart : reader.commandStart();
    }
  }

  private void take(Path file, Arguments words, long offset) throws DamagedFileException {
    boolean inTransaction = transactionStart != NONE;
    if (words.is(0, inTransaction ? "multi" : "exec")) {
      throw new DamagedFileException(file, "Unexpected " + words.text(0), offset);
    } else if (words.is(0, "multi")) {
      transactionStart = offset;
    } else if (words.is(0, "exec")) {
      for (Queued queued : transaction) {
        run(file, queued.command(), queued.arguments(), queued.offset());
      }
      transaction.clear();
      transactionStart = NONE;
    } else if (inTransaction) {
      transaction.add(new Queued(find(file, words, offset), words.copy(), offset));
    } else {
      run(file, find(file, words, offset), words, offset);
    }
  }

  private Command find(Path file, Arguments words, long offset) throws DamagedFileException {
    Command command = server.commands().find(words);
    if (command == null || !command.accepts(words.count())) {
      String name =
          Printable.excerpt(words.buffer(), words.offset(0), words.length(0), MAX_SHOWN_BYTES);
      String problem = command == null ? "Unknown command " : "Wrong number of arguments for ";
      throw new DamagedFileException(file, problem + name, offset);
    }
    return command;
  }

  private void run(Path file, Command command, Arguments words, long offset)
      throws DamagedFileException {
    RespWriter reply = client.reply().writer();
    reply.clear();
    server.dispatcher().execute(client, command, words);
    String error = errors.firstFatal(reply);
    if (error != null) {
      throw new DamagedFileException(file, command.name() + " failed (" + error + ")", offset);
    }
  }
}

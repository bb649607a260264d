package io.redquake.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.ArgumentsBuilder;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A replica's socket to its primary. One thread reads it; any may send or close. */
final class PrimaryConnection implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final int MAX_LINE_BYTES = 4 * 1024;

  /** What a replica says of itself. An empty text is left unsaid. */
  record Introduction(
      ReplicationSettings.Address primary,
      int timeoutMillis,
      String user,
      String password,
      String ownHost,
      int ownPort) {}

  /** Where in which history a full sync starts. */
  record Position(String historyId, long offset) {}

  /** A command of the stream, and how far it moves the offset. */
  record Change(Arguments words, int bytes) {}

  private final Socket socket = new Socket();
  private final ReplyStream commands = new ReplyStream();
  private final byte[] chunk = new byte[CHUNK_BYTES];
  private InputStream input = InputStream.nullInputStream();

  /** Connects, logs in and asks for a full sync. */
  Position open(Introduction self) throws IOException {
    socket.connect(
        new InetSocketAddress(self.primary().host(), self.primary().port()), self.timeoutMillis());
    socket.setSoTimeout(self.timeoutMillis());
    socket.setTcpNoDelay(true);
    input = new BufferedInputStream(socket.getInputStream());
    if (!self.password().isEmpty() && self.user().isEmpty()) {
      ask("AUTH", self.password());
    } else if (!self.password().isEmpty()) {
      ask("AUTH", self.user(), self.password());
    }
    ask("REPLCONF", "listening-port", self.ownPort());
    if (!self.ownHost().isEmpty()) {
      ask("REPLCONF", "ip-address", self.ownHost());
    }
    String answer = ask("PSYNC", "?", -1);
    if (!answer.matches("\\+FULLRESYNC \\w+ [0-9]{1,18}")) {
      throw new IOException("The primary offers no full sync: " + answer);
    }
    String[] words = answer.split(" ", -1);
    return new Position(words[1], Long.parseLong(words[2]));
  }

  void receiveDump(Path file) throws IOException {
    String header = readLine();
    if (!header.matches("\\$[0-9]{1,18}")) {
      throw new IOException("The primary sends no dump: " + header);
    }
    try (OutputStream target = Files.newOutputStream(file)) {
      for (long left = Long.parseLong(header.substring(1)); left > 0; ) {
        int count = read((int) Math.min(left, CHUNK_BYTES));
        target.write(chunk, 0, count);
        left -= count;
      }
    }
  }

  /** Waits for more of the stream, and returns the commands that it completes. */
  List<Change> receiveChanges() throws IOException {
    commands.accept(chunk, read(CHUNK_BYTES));
    List<Change> changes = new ArrayList<>();
    while (commands.advance()) {
      ReplyReader reader = commands.reply();
      int start = reader.offset() - 1;
      ArgumentsBuilder words = new ArgumentsBuilder();
      for (int left = reader.elements(); left > 0; left--) {
        words.add(reader.next().buffer(), reader.offset(), reader.length());
      }
      if (words.count() == 0) {
        throw new IOException("The primary sends something that is no command: " + reader);
      }
      changes.add(new Change(words.build(), reader.offset() + reader.length() + 2 - start));
    }
    return changes;
  }

  /** Does not block: all that a replica ever sends is far less than a socket holds. */
  synchronized void send(Object... words) throws IOException {
    RespWriter request = new RespWriter();
    Arguments.of(words).writeTo(request);
    socket.getOutputStream().write(request.buffer(), 0, request.size());
  }

  /** An empty line tells the primary that a replica which is loading is still there. */
  synchronized void keepAlive() throws IOException {
    socket.getOutputStream().write('\n');
  }

  private String ask(Object... words) throws IOException {
    send(words);
    String answer = readLine();
    if (answer.startsWith("-")) {
      // A server may quote the arguments of a command that it refuses.
      boolean secret = words[0].equals("AUTH");
      throw new IOException(
          "The primary refuses " + words[0] + ": " + (secret ? answer.split(" ", 2)[0] : answer));
    }
    return answer;
  }

  /** Passes over the empty lines that a primary sends while it prepares the dump. */
  private String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    while (line.length() < MAX_LINE_BYTES) {
      read(1);
      if (chunk[0] == '\n' && !line.isEmpty()) {
        return line.toString();
      } else if (chunk[0] != '\n' && chunk[0] != '\r') {
        line.append(new String(chunk, 0, 1, ISO_8859_1));
      }
    }
    throw new IOException("The primary does not speak Redis's protocol");
  }

  private int read(int most) throws IOException {
    int count = input.read(chunk, 0, most);
    if (count < 0) {
      throw new EOFException("The primary closed the connection");
    }
    return count;
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException ignored) {
      // It is of no further use either way.
    }
  }
}

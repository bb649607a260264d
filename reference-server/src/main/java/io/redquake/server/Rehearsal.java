package io.redquake.server;

import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;

/** Starts, serves and recovers, so that {@code libexec/make-cache} sees the classes of a start. */
public final class Rehearsal {
  private static final List<String> COMMANDS =
      List.of("INFO", "CONFIG GET save", "SET k v", "HSET h k v", "EVAL return(1) 0", "SAVE");

  private Rehearsal() {}

  /** The first argument is a scratch folder. */
  public static void main(String[] arguments) throws IOException {
    ServerMain.main(new String[] {"--version"});
    for (int start = 0; start < 2; start++) {
      try (EmbeddedServer server =
              EmbeddedServer.start("--dir", arguments[0], "--appendonly", "yes");
          Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
        ReplyStream replies = new ReplyStream();
        for (String command : COMMANDS) {
          Object[] words = command.split(" ", -1);
          socket.getOutputStream().write(new RespWriter().command(words).toByteArray());
          var _ = replies.read(socket.getInputStream());
        }
      }
    }
    System.exit(0);
  }
}

package io.redquake.workloads.kit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which words of a command are keys, as the server's COMMAND GETKEYS has it. */
public final class KeyPlaces {
  private static final byte[] MARKER = "redquake-is-this-a-key".getBytes(US_ASCII);

  private KeyPlaces() {}

  /** Whether the server answers such questions at all. */
  public static boolean areKnown(Session session) {
    return !session.attempt("COMMAND", "GETKEYS", "GET", "key").isError();
  }

  /**
   * Empty for a command that has no keys, or that the server will refuse anyway. GETKEYS gives
   * names, and a value may equal a key; so each word that could be one is replaced by a marker, to
   * see whether that comes back.
   */
  public static BitSet of(Session session, List<byte[]> words) {
    BitSet places = new BitSet();
    Set<ByteBuffer> keys = keysOf(session, words);
    for (int place = 1; place < words.size(); place++) {
      if (keys.contains(ByteBuffer.wrap(words.get(place)))) {
        List<byte[]> marked = new ArrayList<>(words);
        marked.set(place, MARKER);
        places.set(place, keysOf(session, marked).contains(ByteBuffer.wrap(MARKER)));
      }
    }
    return places;
  }

  private static Set<ByteBuffer> keysOf(Session session, List<byte[]> words) {
    ReplyReader reply =
        session.attempt(Stream.concat(Stream.of("COMMAND", "GETKEYS"), words.stream()).toArray());
    if (reply.isError() && !reply.text().startsWith("ERR")) {
      throw new RunException("The server refused COMMAND GETKEYS: " + reply.text());
    }
    Set<ByteBuffer> keys = new HashSet<>();
    while (reply.hasNext()) {
      keys.add(ByteBuffer.wrap(reply.next().copyContent()));
    }
    return keys;
  }
}

package io.redquake.harness.driver;

import io.redquake.protocol.resp.RespWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;

/** Commands in Jedis's terms, and its replies in RESP. */
final class JedisValues {
  /** Those for which Jedis's own methods lift the socket's timeout. */
  private static final Set<String> BLOCKING =
      Set.of(
          "blmove",
          "blmpop",
          "blpop",
          "brpop",
          "brpoplpush",
          "bzmpop",
          "bzpopmax",
          "bzpopmin",
          "xread",
          "xreadgroup");

  private JedisValues() {}

  static boolean blocks(Request request) {
    return BLOCKING.contains(request.name());
  }

  static CommandArguments arguments(Request request) {
    List<byte[]> words = request.words();
    CommandArguments arguments = new CommandArguments(words::getFirst);
    for (int i = 1; i < words.size(); i++) {
      var _ = i == request.firstKey() ? arguments.key(words.get(i)) : arguments.add(words.get(i));
    }
    return blocks(request) ? arguments.blocking() : arguments;
  }

  static void encode(@Nullable Object reply, Request request, RespWriter out) {
    encode(reply, request, true, out);
  }

  private static void encode(
      @Nullable Object value, Request request, boolean outermost, RespWriter out) {
    switch (value) {
      case null -> Replies.nothing(out);
      case byte[] bytes -> Replies.string(out, ByteBuffer.wrap(bytes), request, outermost);
      case Long number -> out.integer(number);
      case Double number -> Replies.real(out, number);
      case Boolean truth -> Replies.truth(out, truth);
      case Exception error -> Replies.line(out, '-', String.valueOf(error.getMessage()));
      case Map.Entry<?, ?> entry -> {
        encode(entry.getKey(), request, false, out);
        encode(entry.getValue(), request, false, out);
      }
      case List<?> items -> {
        boolean isMap = !items.isEmpty() && items.getFirst() instanceof Map.Entry;
        out.header(isMap ? '%' : '*', items.size());
        items.forEach(item -> encode(item, request, false, out));
      }
      default -> Replies.line(out, '(', value.toString());
    }
  }
}

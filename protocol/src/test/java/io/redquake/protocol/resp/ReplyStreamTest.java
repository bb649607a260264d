package io.redquake.protocol.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyStreamTest {
  private static final String EVERY_TYPE =
      ("+OK^$12^twelve bytes^-ERR no^:-5^$4^a^b^$0^^$-1^*-1^*0^_^,1.5^#t^"
              + "(12^!3^BAD^=6^txt:hi^%1^+k^~1^:1^>1^+p^"
              + "|1^+ttl^*1^:9^*2^|1^+a^+b^:1^:2^")
          .replace("^", "\r\n");
  private static final List<String> MEANING =
      List.of(
          "STATUS OK",
          "BULK twelve bytes",
          "ERROR ERR no",
          "INTEGER -5",
          "BULK a\r\nb",
          "BULK ",
          "NULL ",
          "NULL ",
          "ARRAY[]",
          "NULL ",
          "DOUBLE 1.5",
          "BOOLEAN t",
          "BIG_NUMBER 12",
          "ERROR BAD",
          "VERBATIM hi",
          "MAP[STATUS k, SET[INTEGER 1]]",
          "PUSH[STATUS p]",
          "ARRAY[INTEGER 1, INTEGER 2]");

  @Property(seed = "2", tries = 200)
  void readsEveryTypeHoweverTheBytesAreCut(@ForAll long seed) {
    assertThat(read(EVERY_TYPE, new Random(seed))).isEqualTo(MEANING);
  }

  @Property(seed = "3", tries = 2_000)
  void damagedBytesGiveRepliesOrAProtocolErrorAndNothingElse(@ForAll long seed) {
    Random random = new Random(seed);
    char[] wire = EVERY_TYPE.toCharArray();
    int damaged = random.nextInt(wire.length);
    wire[damaged] = "\r\n-0123456789*$%|x".charAt(random.nextInt(18));
    try {
      assertThat(read(new String(wire), random)).hasSizeLessThan(2 * MEANING.size());
    } catch (RespException e) {
      assertThat(e).hasMessageContaining("reply");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 400 Bad Request\r\n",
        "x",
        "$3\r\nabcd\r\n",
        "$x\r\n",
        "$10\r\neleven bytes\r\n",
        "$1:\r\n01234567890123456789\r\n",
        "*-2\r\n",
        "+OK\rX",
        "$2000000000\r\n",
        "*99999999999999\r\n"
      })
  void refusesAtOnce(String wire) {
    assertThatThrownBy(() -> read(wire, new Random(1))).isInstanceOf(RespException.class);
  }

  @Test
  void deepNestingNeedsNoStack() {
    byte[] wire = ("*1\r\n".repeat(500_000) + ":1\r\n+next\r\n").getBytes(ISO_8859_1);
    ReplyStream stream = new ReplyStream();
    stream.accept(wire, wire.length);

    assertThat(stream.advance()).isTrue();
    assertThat(stream.reply().skipElements().hasNext()).isFalse();
    assertThat(stream.advance()).isTrue();
    assertThat(stream.reply().text()).isEqualTo("next");
  }

  @Test
  void resetForgetsAnUnfinishedReply() {
    ReplyStream stream = new ReplyStream();
    stream.accept("*2\r\n:1\r\n$9\r\nab".getBytes(ISO_8859_1), 14);
    assertThat(stream.advance()).isFalse();

    stream.reset();
    stream.accept(":7\r\n".getBytes(ISO_8859_1), 4);

    assertThat(stream.advance()).isTrue();
    assertThat(stream.reply().longOr(0)).isEqualTo(7);
  }

  private static List<String> read(String wire, Random random) {
    byte[] bytes = wire.getBytes(ISO_8859_1);
    byte[] chunk = new byte[40];
    ReplyStream stream = new ReplyStream();
    List<String> replies = new ArrayList<>();
    for (int at = 0; at < bytes.length; ) {
      int length = Math.min(bytes.length - at, 1 + random.nextInt(chunk.length));
      System.arraycopy(bytes, at, chunk, 0, length);
      at += length;
      stream.accept(chunk, length);
      while (stream.advance()) {
        replies.add(describe(stream.reply()));
      }
      Arrays.fill(chunk, (byte) 0);
    }
    return replies;
  }

  private static String describe(ReplyReader reply) {
    ReplyType type = reply.type();
    if (!type.isAggregate()) {
      return type + " " + reply.text();
    }
    List<String> elements = new ArrayList<>();
    for (int left = reply.elements(); left > 0; left--) {
      elements.add(describe(reply.next()));
    }
    return type + elements.toString();
  }
}

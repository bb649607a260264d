package io.redquake.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Arguments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestParserTest {
  @Test
  void requestsAreTheSameHoweverTheInputIsCut() {
    Random random = new Random(3);
    for (int round = 0; round < 300; round++) {
      RespWriter input = new RespWriter();
      List<String> expected = new ArrayList<>();
      for (int i = random.nextInt(100); i >= 0; i--) {
        switch (random.nextInt(8)) {
          case 0 -> input.raw(Slice.of(random.nextBoolean() ? "\r\n" : "*0\r\n*-1\r\n").bytes());
          case 1 -> {
            input.raw(Slice.of("SET \"a\\x41 b\" 'c'\r\n").bytes());
            expected.add("[SET, aA b, c]");
          }
          default -> {
            Object[] words =
                random.ints(1 + random.nextInt(12), 0, 60).mapToObj("\r\n*$"::repeat).toArray();
            input.command(words);
            expected.add(Arrays.toString(words));
          }
        }
      }
      int longestPiece = 1 << random.nextInt(14);
      assertThat(parse(input.toByteArray(), () -> 1 + random.nextInt(longestPiece)))
          .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "*x|; invalid multibulk length",
        "*3000000000|; invalid multibulk length",
        "*1|+PING|; expected '$', got '+'",
        "*1|$-1|; invalid bulk length",
        "*1|$01|; invalid bulk length",
        "*1|$1001|; invalid bulk length",
        "GET \"open|; unbalanced quotes in request"
      })
  void anErrorComesAfterTheRequestsBeforeIt(String text, String reason) {
    byte[] input = Slice.of(("*1|$4|PING|" + text).replace("|", "\r\n")).bytes();
    for (int piece : new int[] {1, 100}) {
      assertThat(parse(input, () -> piece))
          .containsExactly("[PING]", "ERR Protocol error: " + reason);
    }
  }

  @ParameterizedTest
  @CsvSource({"x, inline request", "*, mbulk count string", "*1|$, bulk count string"})
  void aLineWithoutEndIsRefused(String start, String what) {
    byte[] input = Slice.of(start.replace("|", "\r\n") + "1".repeat(70_000)).bytes();
    assertThat(parse(input, () -> 10_000)).containsExactly("ERR Protocol error: too big " + what);
  }

  private static List<String> parse(byte[] input, LongSupplier pieces) {
    RequestParser parser = new RequestParser();
    parser.setLimits(1_000, true);
    RequestBatch batch = new RequestBatch();
    Arguments words = new Arguments();
    List<String> found = new ArrayList<>();
    for (int start = 0, end = 0; end < input.length; ) {
      end = (int) Math.min(input.length, end + pieces.getAsLong());
      do {
        parser.parse(input, start, end, batch);
        for (int i = 0; i < batch.size(); i++) {
          batch.load(i, words);
          found.add(IntStream.range(0, words.count()).mapToObj(words::text).toList().toString());
        }
        start = batch.inputStart(batch.size());
      } while (batch.size() > 0);
      if (batch.error() != null) {
        found.add(batch.error());
        break;
      }
    }
    return found;
  }
}

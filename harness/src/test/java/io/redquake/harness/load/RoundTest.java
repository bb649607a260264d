package io.redquake.harness.load;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.topology.Redirect;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoundTest {
  private static final Endpoint SENDER = Endpoint.loopback(1);
  private static final String ASK = "-ASK 5 127.0.0.1:2";

  @Test
  void onlyWhatDidNotRunIsSentAgainAndOnlyWhatWasAskedFollowsAsking() {
    Round round = round("INCR a", "INCR b", "MGET a b", "WAIT 1 9");
    assertThat(written(round, false)).hasSize(4);

    Redirect first = answer(round, false, ":1", ASK, "-TRYAGAIN later", ":1");
    assertThat(first.node()).isEqualTo(Endpoint.loopback(2));
    assertThat(written(round, true)).containsExactly("ASKING", "INCR b", "ASKING", "WAIT 1 9");

    assertThat(answer(round, false, "+OK", ":2", "+OK", ":1").kind())
        .isEqualTo(Redirect.Kind.LATER);
    assertThat(written(round, false)).containsExactly("MGET a b", "WAIT 1 9");

    assertThat(answer(round, false, "+both", ":1")).isNull();
    assertThat(round.answers()).map(ReplyReader::text).containsExactly("1", "2", "both", "1");
  }

  @Test
  void aTransactionMovesWhole() {
    Round round = round("MULTI", "INCR a", "INCR b", "EXEC");
    written(round, false);

    answer(round, false, "+OK", "+QUEUED", ASK, "-EXECABORT discarded");

    assertThat(written(round, true)).containsExactly("ASKING", "MULTI", "INCR a", "INCR b", "EXEC");
  }

  @Test
  void aWatchedTransactionIsAbortedRatherThanRunUnwatched() {
    Round round = round("MULTI", "INCR a", "EXEC");
    written(round, false);

    assertThat(answer(round, true, "+OK", "-MOVED 5 :2", "-EXECABORT discarded")).isNull();

    assertThat(round.answers()).map(ReplyReader::text).containsExactly("OK", "QUEUED", "");
    assertThat(round.answers().getLast().isNull()).isTrue();
  }

  @Test
  void aReadThatRanBeforeItsRedirectedWatchIsNoticed() {
    Round overtaken = round("WATCH a b", "GET a");
    written(overtaken, false);
    answer(overtaken, false, "-TRYAGAIN later", ":1");
    Round together = round("WATCH a", "GET a");
    written(together, false);
    answer(together, false, ASK, ASK);

    assertThat(overtaken.ranAheadOfItsWatch()).isTrue();
    assertThat(together.ranAheadOfItsWatch()).isFalse();
  }

  @Test
  void aScriptThatFailedHalfwayIsNotRunAgain() {
    Round round = round("EVALSHA abc 1 a");
    written(round, false);

    assertThat(answer(round, false, "-READONLY no writes here script: abc, on line 3")).isNull();
  }

  private static Round round(String... commands) {
    RespWriter request = new RespWriter();
    for (String command : commands) {
      request.command((Object[]) command.split(" ", -1));
    }
    return new Round(request);
  }

  private static Redirect answer(Round round, boolean watching, String... lines) {
    for (int i = 0; i < lines.length; i++) {
      byte[] bytes = (lines[i] + "\r\n").getBytes(US_ASCII);
      assertThat(round.take(new ReplyReader().wrap(bytes, 0, bytes.length)))
          .isEqualTo(i == lines.length - 1);
    }
    return round.settle(SENDER, watching);
  }

  private static List<String> written(Round round, boolean asking) {
    RespWriter out = new RespWriter();
    round.write(out, asking);
    ReplyStream stream = new ReplyStream();
    stream.accept(out.buffer(), out.size());
    List<String> commands = new ArrayList<>();
    while (stream.advance()) {
      List<String> words = new ArrayList<>();
      while (stream.reply().hasNext()) {
        words.add(stream.reply().next().text());
      }
      commands.add(String.join(" ", words));
    }
    return commands;
  }
}

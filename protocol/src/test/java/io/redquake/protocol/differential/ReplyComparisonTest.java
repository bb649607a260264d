package io.redquake.protocol.differential;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.ReplyReader;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplyComparisonTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET        | $1 a                       | $1 a                        | none
          GET        | $1 a                       | $1 b                        | WRONG
          GET        | $1 a                       | +a                          | WRONG
          LPOP       | $-1                        | *-1                         | WRONG
          GET        | -ERR_one                   | -ERR_other                  | ERROR_TEXT
          GET        | -ERR_one                   | $-1                         | WRONG
          LCS        | $0_                        | -ERR_unknown_command_'LCS'  | UNSUPPORTED
          EVAL       | -ERR_one                   | -ERR_Unknown_command_called_from_script | ERROR_TEXT
          GET        | $-1                        | -NOPERM_no                  | UNSUPPORTED
          LRANGE     | *2 :1 :2                   | *2 :2 :1                    | WRONG
          SMEMBERS   | *2 :1 :2                   | *2 :2 :1                    | none
          SMEMBERS   | *2 :1 :2                   | ~2 :1 :2                    | WRONG
          HVALS      | *3 :1 :1 :2                | *3 :1 :2 :2                 | WRONG
          HGETALL    | *4 :1 :2 :3 :4             | *4 :3 :4 :1 :2              | none
          HGETALL    | *4 :1 :2 :3 :4             | *4 :1 :4 :3 :2              | WRONG
          SSCAN      | *2 $1 0 *2 :1 :2           | *2 $1 0 *2 :2 :1            | none
          SSCAN      | *2 $1 0 *2 :1 :2           | *2 $1 0 *1 :2               | WRONG
          SSCAN      | *2 $1 0 *2 :1 :2           | *2 $1 7 *1 :2               | none
          SPOP       | *1 $1 a                    | *1 $1 b                     | none
          SPOP       | *1 $1 a                    | *2 $1 a $1 b                | WRONG
          TTL        | :100000                    | :99999                      | none
          TTL        | :100000                    | :200000                     | WRONG
          TTL        | :-1                        | :-2                         | WRONG
          """)
  void judges(String command, String expected, String actual, String verdict) {
    assertThat(
            ReplyComparison.compare(Request.of(command), reply(expected), reply(actual))
                .map(difference -> difference.kind().name())
                .orElse("none"))
        .isEqualTo(verdict);
  }

  @Test
  void judgesEachPartOfATransactionByItsCommand() {
    Step step =
        new Step(Stream.of("MULTI", "SMEMBERS", "LRANGE", "EXEC").map(Request::of).toList());
    List<Reply> expected = replies("+OK", "+QUEUED", "+QUEUED", "*2 *2 :1 :2 *2 :1 :2");
    List<Reply> actual = replies("+OK", "+QUEUED", "+QUEUED", "*2 *2 :2 :1 *2 :2 :1");
    assertThat(ReplyComparison.compare(step, expected, actual))
        .extracting(difference -> difference.request().name())
        .containsExactly("LRANGE");
  }

  private static List<Reply> replies(String... lines) {
    return Stream.of(lines).map(ReplyComparisonTest::reply).toList();
  }

  /** A blank stands for the end of a line, and an underscore for a blank. */
  private static Reply reply(String lines) {
    String wire = (lines.replace("$0_", "$0 ") + " ").replace(" ", "\r\n").replace('_', ' ');
    return Reply.read(new ReplyReader().wrap(wire.getBytes(US_ASCII), 0, wire.length()));
  }
}

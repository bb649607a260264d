package io.redquake.protocol.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecimalsTest {
  @Property(seed = "1", tries = 500)
  void writesAndReadsAsTheJdkDoes(@ForAll long value) {
    byte[] bytes = new byte[Decimals.MAX_LONG_LENGTH];
    int length = Decimals.write(value, bytes, 0);

    assertThat(new String(bytes, 0, length, US_ASCII)).isEqualTo(Long.toString(value));
    assertThat(Decimals.parse(bytes, 0, length, ~value)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-",
        "-0",
        "01",
        "+1",
        " 1",
        "1.0",
        "9223372036854775808",
        "-9223372036854775809",
        "92233720368547758070"
      })
  void rejectsWhatRedisRejects(String text) {
    assertThat(Decimals.isInteger(text.getBytes(US_ASCII), 0, text.length())).isFalse();
  }
}

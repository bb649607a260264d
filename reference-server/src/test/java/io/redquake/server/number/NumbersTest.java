package io.redquake.server.number;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
  @ParameterizedTest
  @CsvSource({
    "0.1, 0.1",
    "-0, -0",
    "1e3, 1000",
    "0X10, 16",
    "0x1.8p1, 3",
    "Infinity, inf",
    "-inf, -inf",
    "1e19, 1e+19",
    "0.000001, 0.000001",
    "1e-7, 1e-7",
    "5e-324, 5e-324",
    "1e23, 99999999999999990000000"
  })
  void aScoreComesBackInRedissSpelling(String given, String printed) {
    assertThat(new String(Doubles.toBytes(parse(given)), US_ASCII)).isEqualTo(printed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " 1", "1 ", "nan", "1e400", "1e-400", "1f", "1d", "0x", ".", "1e"})
  void whatRedisRefusesIsNoScore(String text) {
    assertThat(parse(text)).isNaN();
  }

  @Property(tries = 5000, seed = "6")
  void everyDoubleReadsBackAsItself(@ForAll long seed) {
    double value = Double.longBitsToDouble(new SplittableRandom(seed).nextLong());
    assertThat(Double.compare(parse(new String(Doubles.toBytes(value), US_ASCII)), value)).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "0.1, 0.2, 0.3",
    "10.5, 0.1, 10.6",
    "1000.1, 0, 1000.09999999999999998",
    "9223372036854775807, 1, 9223372036854775808",
    "1e-20, -2e-20, 0",
    "5.0e3, 2.0e2, 5200"
  })
  void sumsHaveSixtyFourBitsOfPrecision(String left, String right, String sum) {
    assertThat(new String(longDouble(left).plus(longDouble(right)).toBytes(), US_ASCII))
        .isEqualTo(sum);
  }

  @Test
  void longDoublesEndNearTenToThe4932() {
    assertThat(longDouble("1e4932").plus(longDouble("1e4932")).isFinite()).isFalse();
    assertThat(longDouble("1e4933")).isNull();
    assertThat(longDouble("1e-5000")).isNull();
    assertThat(longDouble("1e99999999999999999999")).isNull();
  }

  private static double parse(String text) {
    return Doubles.parse(text.getBytes(US_ASCII), 0, text.length());
  }

  private static LongDouble longDouble(String text) {
    return LongDouble.parse(text.getBytes(US_ASCII), 0, text.length());
  }
}

package io.redquake.workloads.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.workloads.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KitTest {
  private static final int DRAWS = 100_000;

  @Test
  void aValueShowsAnyChangedByteAnotherKeyAndAnotherLength() {
    Values values = new Values(1, 0.5);
    for (int length = Values.STAMPED_BYTES; length < 80; length++) {
      byte[] bytes = new byte[length + 1];
      values.write(bytes, 1, length, 7, 12_345);
      assertThat(values.isWhole(bytes, 1, length, 7)).isTrue();
      assertThat(values.isWhole(bytes, 1, length, 8)).isFalse();
      assertThat(values.isWhole(bytes, 1, length - 1, 7)).isFalse();
      for (int at = 1; at <= length; at++) {
        byte[] damaged = bytes.clone();
        damaged[at] ^= (byte) 0x80;
        assertThat(values.isWhole(damaged, 1, length, 7)).isFalse();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.5, 0.9})
  void valuesCompressAsAsked(double compressibility) throws IOException {
    byte[] bytes = new byte[8_192];
    new Values(1, compressibility).write(bytes, 0, bytes.length, 7, 99);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream deflater = new DeflaterOutputStream(packed)) {
      deflater.write(bytes);
    }
    assertThat(1 - (double) packed.size() / bytes.length)
        .isBetween(compressibility - 0.05, compressibility + 0.05);
  }

  @Property(tries = 2_000, seed = "1")
  void digitsAreTheDecimalOnes(@ForAll @IntRange(max = Digits.LIMIT - 1) int number) {
    assertThat("%016x".formatted(Long.reverseBytes(Digits.of(number))).replaceAll("0(.)", "$1"))
        .isEqualTo("%08d".formatted(number));
  }

  /** The shares are those of the distributions themselves, for 1,000 keys. */
  @ParameterizedTest
  @CsvSource({
    "uniform, 0, 100, 0.1",
    "zipf, 0, 1, 0.129",
    "hotspot, 0, 100, 0.9",
    "gaussian, 350, 650, 0.683",
    "sequential, 0, 100, 0.1",
    "latest, 999, 1000, 0.129"
  })
  void keysAreChosenAsTheDistributionSays(String name, int from, int to, double share) {
    KeyChoice.Picker picker = picker(name);
    int[] keys = IntStream.range(0, DRAWS).map(_ -> picker.next(false)).toArray();
    assertThat(IntStream.of(keys).allMatch(key -> key >= 0 && key < 1_000)).isTrue();
    assertThat(IntStream.of(keys).filter(key -> key >= from && key < to).count() / (double) DRAWS)
        .isBetween(share - 0.01, share + 0.01);
  }

  @Test
  void theLatestKeyMovesOnWithEachWrite() {
    KeyChoice.Picker picker = picker("latest");
    assertThat(IntStream.range(0, 3).map(_ -> picker.next(true))).containsExactly(0, 1, 2);
    assertThat(IntStream.range(0, 1_000).filter(_ -> picker.next(false) == 2).count())
        .isGreaterThan(90);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "LOADING Redis is loading | false | false",
        "OOM command not allowed | false | true",
        "ERR unknown command 'x' script: abc, on @user_script:2. | false | true",
        "ERR upstream timed out | true | true"
      })
  void anErrorMayHaveHappenedUnlessItIsKnownNotTo(String error, boolean command, boolean script) {
    assertThat(Errors.commandMayHaveHappened(error)).isEqualTo(command);
    assertThat(Errors.scriptMayHaveHappened(error)).isEqualTo(script);
  }

  private static KeyChoice.Picker picker(String distribution) {
    Settings settings = Settings.of(Map.of("distribution", distribution));
    return KeyChoice.read(settings, 1_000, KeyChoice.Distribution.UNIFORM)
        .start()
        .apply(new Rng(1, 0));
  }
}

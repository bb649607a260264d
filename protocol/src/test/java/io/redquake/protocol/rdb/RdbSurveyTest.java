package io.redquake.protocol.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What no server at hand writes. The search for big keys is tested on real servers' files. */
class RdbSurveyTest {
  @ParameterizedTest
  @CsvSource({
    // A module's own data, its data on a key, and a slot's import.
    "REDIS0009, f7 81ff00000000000001 0202 050178 00 00016b0176, 1",
    "REDIS0013, f3 01 6b6d6574 0205 0400000000000000ff 00 00016b0176, 1",
    "VALKEY080, f3 016a 01 0005 00016b0176, 1",
    // The same code means different things to the two.
    "REDIS0012, 16016b 01 00 0161 0162, 1",
    "VALKEY080, 16016b 01 0161 0162 ffffffffffffffff, 1",
  })
  void stepsOverEachRecordAndNoticesEveryCut(String header, String records, long elements)
      throws IOException {
    String hex =
        HexFormat.of().formatHex(header.getBytes(ISO_8859_1)) + records + "ff" + "00".repeat(8);
    byte[] file = HexFormat.of().parseHex(hex.replace(" ", ""));
    assertThat(elements(file)).containsExactly(elements);
    for (int length = 0; length < file.length; length++) {
      byte[] cut = Arrays.copyOf(file, length);
      assertThatThrownBy(() -> elements(cut)).isInstanceOf(RdbException.class);
    }
  }

  @Test
  void countsCompactNodesWhereverTheBufferEndsAndHoweverManyEntriesTheyHave() throws IOException {
    List<Long> counts = new ArrayList<>();
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    RdbWriter writer = RdbWriter.startFile(file, true);
    for (int i = 0; i < 50_000; i++) {
      int count = i == 0 ? 70_000 : i % 37;
      ByteBuffer listpack = ByteBuffer.allocate(7 + 2 * count).order(ByteOrder.LITTLE_ENDIAN);
      listpack.putInt(listpack.capacity()).putChar((char) Math.min(count, 0xffff));
      while (listpack.remaining() > 1) {
        listpack.put((byte) 0).put((byte) 1);
      }
      writer.key(RdbType.SET_LISTPACK, new byte[1], 0, 1);
      writer.string(listpack.put((byte) 0xff).array());
      counts.add((long) count);
    }
    writer.endFile(true);
    assertThat(elements(file.toByteArray())).isEqualTo(counts);
  }

  /** Redis 5.0.14 saved it, with a value of every type and encoding that it has. */
  @Test
  void readsADumpOfRedis5() throws IOException {
    byte[] file;
    try (InputStream saved = getClass().getResourceAsStream("redis-5.rdb")) {
      file = saved.readAllBytes();
    }
    List<String> keys = new ArrayList<>();
    RdbSurveyor surveyor =
        (key, size) ->
            keys.add(
                "%d/%s %s %d"
                    .formatted(
                        key.database(),
                        new String(key.name().copy(), ISO_8859_1),
                        key.type(),
                        size.elements()));

    assertThat(RdbReader.read(new ByteArrayInputStream(file), file.length, surveyor))
        .isEqualTo(file.length);

    assertThat(keys)
        .containsExactlyInAnyOrder(
            "0/text STRING 1",
            "0/number STRING 1",
            "0/compressed STRING 1",
            "0/ints SET_INTSET 3",
            "0/words SET 2",
            "0/scores SORTED_SET_ZIPLIST 3",
            "0/wide-scores SORTED_SET 2",
            "0/list LIST_OF_ZIPLISTS 7",
            "0/small HASH_ZIPLIST 3",
            "0/wide HASH 2",
            "0/log STREAM_1 2",
            "3/elsewhere STRING 1");
  }

  @Test
  void aChangedByteIsNoticedInAnyOfALargeFilesBuffers() throws IOException {
    byte[] value = new byte[4 << 20];
    new Random(1).nextBytes(value);
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    RdbWriter writer = RdbWriter.startFile(written, false);
    writer.key(RdbType.STRING, new byte[1], 0, 1);
    writer.string(value);
    writer.endFile(true);
    assertThat(elements(written.toByteArray())).containsExactly(1L);

    for (int place = 100; place < value.length; place += 250_000) {
      byte[] changed = written.toByteArray();
      changed[place] ^= 1;
      assertThatThrownBy(() -> elements(changed)).hasMessageContaining("Wrong checksum");
    }
  }

  private static List<Long> elements(byte[] file) throws IOException {
    List<Long> counts = new ArrayList<>();
    RdbSurveyor surveyor = (_, size) -> counts.add(size.elements());
    RdbReader.read(new ByteArrayInputStream(file), file.length, surveyor);
    return counts;
  }
}

package io.redquake.protocol.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The format alone. The reference server's tests exchange files with real Redis. */
class RdbTest {
  /** Notes everything that it is shown, as text. */
  private static class Notes implements RdbVisitor, ValueVisitor {
    final List<String> seen = new ArrayList<>();

    @Override
    public ValueVisitor key(RdbKey key) {
      seen.add(key.database() + "/" + text(key.name()) + "@" + key.expiresAtMillis());
      return this;
    }

    @Override
    public void element(RdbString element) {
      seen.add(text(element));
    }

    @Override
    public void field(RdbString name, RdbString value) {
      seen.add(text(name) + "=" + text(value));
    }

    @Override
    public void scored(RdbString member, double score) {
      seen.add(text(member) + ":" + score);
    }

    static String text(RdbString slice) {
      return new String(slice.copy(), ISO_8859_1);
    }
  }

  @Test
  void checksumMatchesThePublishedCheckValue() {
    assertThat(Crc64.update(0, bytes("123456789"), 0, 9)).isEqualTo(0xe9c6d914c4b8d9caL);
  }

  @Test
  void stringsOfEveryLengthAndKindComeBack() throws IOException {
    Random random = new Random(1);
    List<String> strings =
        new ArrayList<>(List.of("", "0", "-0", "007", "-128", "128", "-32769", "2147483648"));
    for (int length : new int[] {20, 21, 63, 64, 16383, 16384, 65535, 65536, 200_000}) {
      byte[] noise = new byte[length];
      random.nextBytes(noise);
      strings.add(new String(noise, ISO_8859_1));
      strings.add("abc".repeat(length).substring(0, length));
    }
    byte[] file = listFile(strings);

    assertThat(read(file, new Notes()).seen)
        .startsWith("3/list@1234")
        .endsWith(strings.toArray(String[]::new));
    assertThat(file.length).isLessThan(strings.stream().mapToInt(String::length).sum() * 6 / 10);
  }

  @Test
  void aVisitorOfLengthsGetsNoContent() throws IOException {
    Notes lengths =
        new Notes() {
          @Override
          public boolean readsContent() {
            return false;
          }

          @Override
          public void element(RdbString element) {
            seen.add(element.length() + " in " + element.bytes().length);
          }
        };
    read(listFile(List.of("x".repeat(500_000), "short")), lengths);
    assertThat(lengths.seen).endsWith("500000 in 0", "5 in 0");
  }

  @Test
  void everyCutAndEveryFlippedBitIsReportedWithAnOffset() throws IOException {
    byte[] file = listFile(List.of("one", "12345", "again and again and again and again"));
    for (int at = 0; at < file.length; at++) {
      byte[] cut = Arrays.copyOf(file, at);
      assertThatThrownBy(() -> read(cut, new Notes())).hasMessageContaining("at offset");
      // A changed version is another valid file, perhaps one from before checksums.
      for (int bit = 0; bit < 8 && at > 8; bit++) {
        byte[] flipped = file.clone();
        flipped[at] ^= (byte) (1 << bit);
        assertThatThrownBy(() -> read(flipped, new Notes())).isInstanceOf(RdbException.class);
      }
    }
  }

  /** Encodings that no current Redis writes, spelt out from their layouts. */
  @ParameterizedTest
  @CsvSource({
    "09, 02 0161 0100 78 026262 0202 797a0000 ff, a=x bb=yz",
    "0a, 24000000 00000000 0600 000161 03f3 02fe80 03c0e803 04f0ffff7f 05d000000080 02 ff,",
    "0a, 22000000 00000000 0600 000161 03f3 02fe80 03c0e803 04f0ffff7f 05d000000080 ff,"
        + "a 2 -128 1000 8388607 -2147483648",
    "0c, 18000000 00000000 0400 000161 0303312e35 050162 03f8 ff, a:1.5 b:7.0",
    "0d, 11000000 00000000 0200 000161 030162 ff, a=b",
    "0d, 0e000000 00000000 0100 000161 ff,",
    "0b, 02000000 02000000 ffff 0500, -1 5",
    "0b, 02000000 03000000 ffff 0500,",
  })
  void readsOldEncodingsAndRefusesDamagedOnes(String type, String blobHex, String expected)
      throws IOException {
    byte[] blob = HexFormat.of().parseHex(blobHex.replace(" ", ""));
    byte[] payload =
        Payload.write(
            false,
            writer -> {
              writer.type(RdbType.of(Integer.parseInt(type, 16), 0));
              writer.string(blob);
            });
    assertThat(Payload.isIntact(payload)).isTrue();
    if (expected == null) {
      assertThatThrownBy(() -> Payload.readValue(payload, any -> new Notes()))
          .hasMessageMatching("Damaged .* at offset 1");
    } else {
      assertThat(String.join(" ", Payload.readValue(payload, any -> new Notes()).seen))
          .isEqualTo(expected);
    }
  }

  private static byte[] listFile(List<String> elements) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    RdbWriter writer = RdbWriter.startFile(file, true);
    writer.auxiliary("redis-bits", 64);
    writer.database(3);
    writer.expiry(1234);
    writer.key(RdbType.LIST, bytes("list"), 0, 4);
    writer.length(elements.size());
    for (String element : elements) {
      writer.string(bytes(element));
    }
    writer.endFile(true);
    return file.toByteArray();
  }

  private static Notes read(byte[] file, Notes notes) throws IOException {
    RdbReader.read(new ByteArrayInputStream(file), file.length, notes);
    return notes;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}

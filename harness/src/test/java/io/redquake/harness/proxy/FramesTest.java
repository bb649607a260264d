package io.redquake.harness.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class FramesTest {
  @Provide
  Arbitrary<List<String>> frames() {
    return Arbitraries.of(
            "+OK\r\n",
            "-ERR 5 - 3\r\n",
            ":-12\r\n",
            "$-1\r\n",
            "*-1\r\n",
            "*0\r\n",
            "$0\r\n\r\n",
            "_\r\n",
            "PING\n",
            "\n",
            "*2\r\n$3\r\nGET\r\n$4\r\n*1\r\n\r\n",
            "%1\r\n+k\r\n~2\r\n#t\r\n,1.5\r\n",
            "|1\r\n+ttl\r\n:3\r\n=7\r\ntxt:abc\r\n",
            ">2\r\n+message\r\n*1\r\n*0\r\n",
            "$248\r\n" + "\n".repeat(248) + "\r\n",
            "*2\r\n$700\r\n" + "$1\r\n".repeat(175) + "\r\n:1\r\n")
        .list()
        .ofMaxSize(20);
  }

  @Property(seed = "1", tries = 300)
  void findsTheSameFramesHoweverTheBytesArrive(
      @ForAll("frames") List<String> frames, @ForAll @IntRange(min = 1, max = 400) int step) {
    assertThat(split(String.join("", frames).getBytes(ISO_8859_1), step)).isEqualTo(frames);
  }

  @Property(seed = "1", tries = 300)
  void passesAnyBytesOnUnchanged(
      @ForAll byte[] bytes, @ForAll @IntRange(min = 1, max = 50) int step) {
    assertThat(String.join("", split(bytes, step)).getBytes(ISO_8859_1)).isEqualTo(bytes);
  }

  private static List<String> split(byte[] stream, int step) {
    List<String> found = new ArrayList<>();
    Frames frames =
        new Frames(
            new Frames.Listener() {
              @Override
              public void head(byte[] bytes) {
                found.add(new String(bytes, ISO_8859_1));
              }

              @Override
              public void rest(byte[] bytes) {
                found.add(found.removeLast() + new String(bytes, ISO_8859_1));
              }
            });
    for (int at = 0; at < stream.length; at += step) {
      frames.accept(Arrays.copyOfRange(stream, at, Math.min(stream.length, at + step)));
    }
    frames.finish();
    return found;
  }
}

package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.protocol.resp.Printable;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureTest {
  @TempDir Path folder;

  @Provide
  Arbitrary<Logged> commands() {
    Arbitrary<String> word =
        Arbitraries.oneOf(
            Arbitraries.strings().withCharRange('\0', '\u00ff').ofMaxLength(20),
            Arbitraries.strings().withChars("\"\\x41n' ][\r\n").ofMaxLength(8));
    return Combinators.combine(
            Arbitraries.longs().between(0, 4_000_000_000_000_000L),
            Arbitraries.integers().between(0, 99),
            Arbitraries.of("127.0.0.1:5", "[::1]:50000", "lua", "unix:/run/my [redis] x.sock"),
            word.list().ofMinSize(1).ofMaxSize(6))
        .as(Logged::new);
  }

  @Property(tries = 500, seed = "8")
  void aLineComesBackAsItWasLogged(@ForAll("commands") Logged command) {
    assertThat(Capture.parse(line(command))).isEqualTo(command);
  }

  @Property(tries = 500, seed = "8")
  void aCutLineNeverGivesAChangedWord(
      @ForAll("commands") Logged command, @ForAll @IntRange(max = 300) int cut) {
    String line = line(command);
    Logged read = Capture.parse(line.substring(0, cut % line.length()));
    assertThat(read == null ? List.of() : read.words())
        .isEqualTo(command.words().subList(0, read == null ? 0 : read.words().size()));
  }

  @Test
  void aFileAsItIsReallySavedGivesTheSameCommands() throws IOException {
    String clean = "1.000001 [0 a:1] \"GET\" \"k\"\n1.000002 [0 a:1] \"DEL\" \"k\"\n";
    List<Logged> expected = read(clean);
    assertThat(expected).hasSize(2);
    for (String saved :
        List.of(
            "\u00ef\u00bb\u00bfOK\r\n" + clean.replace("\n", " \r\n\r\n"),
            clean.strip(),
            clean + "Error: Server closed the connection\n",
            clean + "1.000003 [0 a:1] \"SET\" \"k\" \"unfin")) {
      assertThat(read(saved)).isEqualTo(expected);
    }
    assertThatThrownBy(() -> read(clean + "AUTH hunter2\n" + clean))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("capture.txt:3: not a line of MONITOR")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> read(new String(clean.getBytes(UTF_16), ISO_8859_1)))
        .hasMessageContaining("UTF-16");
  }

  @Test
  void linesBecomeTheOperationsThatClientsWaitedFor() throws IOException {
    Path file =
        capture(
            "a EXEC",
            "a WATCH k",
            "a MULTI",
            "b BLPOP q 0",
            "c FLUSHALL",
            "a SET k 1",
            "a EVALSHA 1 0",
            "lua INCR k",
            "a EXEC",
            "c EVALSHA 2 0",
            "c RPUSH q x",
            "b GET k",
            "a MULTI",
            "a DISCARD",
            "a MULTI",
            "a DEL k");
    List<String> units = new ArrayList<>();
    Traffic.Totals totals =
        Traffic.read(
            file,
            Long.MAX_VALUE,
            _ -> {},
            unit ->
                units.add(
                    unit.form()
                        + " "
                        + unit.calls().stream()
                            .map(call -> call.command.name() + call.effects.size())
                            .toList()));
    assertThat(units)
        .containsExactly(
            "TRANSACTION [SET0, EVALSHA1]",
            "SINGLE [RPUSH0]",
            "BLOCKING [BLPOP0]",
            "SINGLE [GET0]");
    assertThat(totals.omitted())
        .isEqualTo(
            Map.of(
                Omission.CUT_OFF,
                3L,
                Omission.WATCH,
                1L,
                Omission.DESTRUCTIVE,
                1L,
                Omission.NO_EFFECT,
                3L));
  }

  @Test
  void onlyClientsThatOverlapGetLanesOfTheirOwn() throws IOException {
    Recording recording =
        new Recording(capture("a GET k", "b GET k", "a GET k", "c GET k", "d GET k"), 2, _ -> {});
    assertThat(IntStream.range(0, 5).map(recording::lane)).containsExactly(0, 1, 0, 0, 0);
    assertThat(recording.offsetNanos(4)).isEqualTo(2_000_000_000L);
  }

  private List<Logged> read(String text) throws IOException {
    List<Logged> commands = new ArrayList<>();
    Capture.read(
        Files.writeString(folder.resolve("capture.txt"), text, ISO_8859_1),
        Long.MAX_VALUE,
        commands::add);
    return commands;
  }

  /** A command a second, each as its client and its words. */
  private Path capture(String... commands) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String command : commands) {
      List<String> words = Arrays.asList(command.split(" ", -1));
      lines.add(
          line(
              new Logged(
                  lines.size() * 1_000_000L, 0, words.getFirst(), words.subList(1, words.size()))));
    }
    return Files.write(folder.resolve("capture.txt"), lines);
  }

  private static String line(Logged command) {
    return "%d.%06d [%d %s] %s"
        .formatted(
            command.epochMicros() / 1_000_000,
            command.epochMicros() % 1_000_000,
            command.database(),
            command.client(),
            IntStream.range(0, command.words().size())
                .mapToObj(i -> Printable.quote(command.bytes(i)))
                .collect(Collectors.joining(" ")));
  }
}

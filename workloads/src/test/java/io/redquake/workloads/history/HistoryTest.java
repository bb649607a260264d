package io.redquake.workloads.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.workloads.api.RunException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private static final Duration TIME = Duration.ofMinutes(1);

  @TempDir Path folder;

  @Test
  void givesEachKeyItsOperationsInOrderWhenItTakesSeveralPasses() {
    Random random = new Random(1);
    Map<Integer, List<String>> written = new TreeMap<>();
    Map<Integer, List<String>> read = new TreeMap<>();
    try (History history = new History(folder, "h", 2)) {
      for (int i = 0; i < 40_000; i++) {
        Entry entry =
            new Entry()
                .set(
                    random.nextInt(500),
                    i % 8,
                    Outcome.of(i % 3),
                    i - 1,
                    random.nextLong() >> 2,
                    i);
        byte[] payload = new byte[i % 10_000 == 0 ? Entry.MAX_PAYLOAD_BYTES : i % 5];
        random.nextBytes(payload);
        history
            .recorder(i / 20_000)
            .add(entry.values(random.nextLong() >> (i % 64), -i).payload(payload, payload.length));
        written
            .computeIfAbsent((int) entry.key, _ -> new ArrayList<>())
            .add(
                text(
                    entry.kind,
                    entry.outcome,
                    entry.connection,
                    entry.startNanos,
                    entry.endNanos,
                    entry.value,
                    entry.extra,
                    Arrays.hashCode(payload)));
      }
      history.forEachKey(
          new Budget(TIME, history.bytes() / 3),
          key ->
              read.put(
                  key.key(),
                  IntStream.range(0, key.size()).mapToObj(i -> describe(key, i)).toList()));
    }
    assertThat(read).isEqualTo(written);
  }

  @Test
  void aKeyThatDoesNotFitIsToldAfterTheOthersAreChecked() {
    List<Integer> visited = new ArrayList<>();
    try (History history = new History(folder, "h", 1)) {
      IntStream.range(0, 1_000)
          .forEach(i -> history.recorder(0).add(new Entry().set(i / 999, 0, Outcome.OK, 0, i, i)));
      assertThatThrownBy(
              () -> history.forEachKey(new Budget(TIME, 10_000), key -> visited.add(key.key())))
          .isInstanceOf(Budget.Exceeded.class);
    }
    assertThat(visited).containsExactly(1);
  }

  @Test
  void aHistoryThatCannotBeWrittenIsAnErrorAndNoVerdict() {
    try (History history = new History(folder.resolve("absent"), "h", 1)) {
      history.recorder(0).add(new Entry());
      assertThatThrownBy(() -> history.forEach(new Budget(TIME), _ -> {}))
          .isInstanceOf(RunException.class)
          .hasMessageContaining("Cannot write the history");
    }
  }

  private static String describe(KeyHistory key, int i) {
    byte[] payload = Arrays.copyOfRange(key.payloads(), key.payloadStart(i), key.payloadEnd(i));
    return text(
        key.kind(i),
        key.outcome(i),
        key.connection(i),
        key.start(i),
        key.end(i),
        key.value(i),
        key.extra(i),
        Arrays.hashCode(payload));
  }

  private static String text(Object... fields) {
    return Arrays.toString(fields);
  }
}

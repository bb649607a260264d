package io.redquake.server.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class ListValueTest {
  @Property(tries = 60, seed = "4", shrinking = ShrinkingMode.OFF)
  void behavesAsAListAndKeepsSnapshotsStill(@ForAll long seed) {
    Samples samples = new Samples(seed);
    ListValue list = new ListValue();
    List<String> model = new ArrayList<>();
    Cursor snapshot = list.snapshot();
    List<String> atSnapshot = List.of();
    for (int step = 0; step < Math.min(8000, samples.steps()); step++) {
      if (model.isEmpty() || samples.grows(step)) {
        grow(list, model, samples);
      } else {
        shrink(list, model, samples);
      }
      assertThat(list.size()).isEqualTo(model.size());
      if (!model.isEmpty()) {
        int index = samples.random.nextInt(model.size());
        assertThat(list.cursor().moveTo(index).element().toString()).isEqualTo(model.get(index));
      }
      if (step % 250 == 0) {
        assertThat(Samples.read(snapshot)).isEqualTo(atSnapshot);
        snapshot = list.snapshot();
        atSnapshot = List.copyOf(model);
      }
    }
    assertThat(Samples.read(list.copy().cursor())).isEqualTo(model);
    list.push(true, Slice.of("last"), samples.limits);
    list.removeRange(0, list.size(), samples.limits);
    assertThat(list.heapBytes()).isBetween(100L, 1500L);
  }

  @Test
  void holdsElementsLargerThanAChunkCanAddress() {
    EncodingLimits limits = new EncodingLimits(new Config());
    ListValue list = new ListValue();
    Slice huge = Slice.of(new byte[17 << 20]);
    list.push(true, huge, limits);
    list.push(true, Slice.of("a"), limits);
    list.push(false, Slice.of("b"), limits);
    list.set(2, huge, limits);
    list.set(1, Slice.of("c"), limits);
    list.insert(2, Slice.of("d"), limits);
    assertThat(Samples.read(list.cursor(), at -> "" + at.element().length()))
        .containsExactly("1", "1", "1", "" + huge.length());
    assertThat(list.heapBytes()).isLessThan(18 << 20);
  }

  private static void grow(ListValue list, List<String> model, Samples samples) {
    String value = samples.value();
    int index = samples.random.nextInt(model.size() + 1);
    int kind = samples.random.nextInt(6);
    if (kind == 0) {
      list.insert(index, Slice.of(value), samples.limits);
      model.add(index, value);
    } else if (kind == 1 && index < model.size()) {
      list.set(index, Slice.of(value), samples.limits);
      model.set(index, value);
    } else {
      list.push(kind % 2 == 0, Slice.of(value), samples.limits);
      model.add(kind % 2 == 0 ? 0 : model.size(), value);
    }
  }

  private static void shrink(ListValue list, List<String> model, Samples samples) {
    int count = 1 + samples.random.nextInt(Math.min(model.size(), 7));
    int kind = samples.random.nextInt(5);
    if (kind < 3) {
      int room = model.size() - count;
      int from = List.of(0, room, samples.random.nextInt(room + 1)).get(kind);
      list.removeRange(from, count, samples.limits);
      model.subList(from, from + count).clear();
      return;
    }
    String value = samples.value();
    int removed = 0;
    while (removed < count && (kind == 3 ? model : model.reversed()).remove(value)) {
      removed++;
    }
    assertThat(list.removeEqual(Slice.of(value), count, kind == 3, samples.limits))
        .isEqualTo(removed);
  }
}

package io.redquake.server.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.base.Slice;
import java.util.HashSet;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class SetValueTest {
  @Property(tries = 40, seed = "2", shrinking = ShrinkingMode.OFF)
  void behavesAsASet(@ForAll long seed, @ForAll boolean integers) {
    Samples samples = new Samples(seed);
    SetValue set = new SetValue();
    Set<String> model = new HashSet<>();
    for (int step = 0; step < samples.steps(); step++) {
      long number = samples.random.nextInt(samples.variety) - 2L;
      String member = integers ? "" + number * number * number * number * number : samples.member();
      assertThat(set.contains(Slice.of(member))).isEqualTo(model.contains(member));
      if (samples.grows(step)) {
        assertThat(set.add(Slice.of(member), samples.limits)).isEqualTo(model.add(member));
      } else {
        assertThat(set.remove(Slice.of(member))).isEqualTo(model.remove(member));
      }
    }
    assertThat(Samples.read(set.copy().cursor()).stream().sorted().toList())
        .isEqualTo(model.stream().sorted().toList());
  }

  @Property(tries = 20, seed = "3", shrinking = ShrinkingMode.OFF)
  void aScanMeetsEveryMemberThatStays(@ForAll long seed) {
    Samples samples = new Samples(seed);
    SetValue set = new SetValue();
    Set<String> unseen = new HashSet<>();
    for (int i = 0; i < 1000; i++) {
      unseen.add("stays" + i);
      set.add(Slice.of("stays" + i), samples.limits);
      set.add(Slice.of(samples.member()), samples.limits);
    }
    int step = 0;
    for (int index = set.size(); index > 0; step += 20) {
      index = Math.min(index, set.size()) - 1;
      unseen.remove(set.scanCursor().moveTo(index).element().toString());
      for (int i = 0; i < 20; i++) {
        if (samples.grows(step)) {
          set.add(Slice.of(samples.member()), samples.limits);
        } else {
          set.remove(Slice.of(samples.member()));
        }
      }
    }
    assertThat(unseen).isEmpty();
  }

  @Test
  void aTableResizesOverManyOperationsAndGivesMemoryBack() {
    EntryTable table = new EntryTable(0, false);
    int addsWhileResizing = 0;
    for (int i = 0; i < 50_000; i++) {
      Slice key = Slice.of("key" + i);
      table.add(Entries.create(key, 0), key.hashCode());
      addsWhileResizing += table.isResizing() ? 1 : 0;
    }
    assertThat(addsWhileResizing).isGreaterThan(1000);
    long full = table.heapBytes();
    while (table.size() > 10) {
      table.remove(0, Entries.hash(table.entry(0)));
    }
    assertThat(table.heapBytes()).isLessThan(full / 100);
  }
}

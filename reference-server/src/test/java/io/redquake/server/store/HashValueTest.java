package io.redquake.server.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import java.util.HashMap;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class HashValueTest {
  @Property(tries = 40, seed = "1", shrinking = ShrinkingMode.OFF)
  void behavesAsAMapAndKeepsSnapshotsStill(@ForAll long seed) {
    Samples samples = new Samples(seed);
    HashValue hash = new HashValue();
    Map<String, String> model = new HashMap<>();
    Cursor snapshot = hash.snapshot();
    Map<String, String> atSnapshot = Map.of();
    for (int step = 0; step < samples.steps(); step++) {
      String field = samples.member();
      int index = hash.find(Slice.of(field));
      assertThat(index < 0 ? null : hash.value(index).toString()).isEqualTo(model.get(field));
      if (samples.grows(step)) {
        String value = samples.value();
        assertThat(hash.put(Slice.of(field), Slice.of(value), samples.limits))
            .isEqualTo(model.put(field, value) == null);
      } else {
        assertThat(hash.remove(Slice.of(field))).isEqualTo(model.remove(field) != null);
      }
      if (step % (samples.steps() / 7) == 0) {
        assertThat(toMap(snapshot)).isEqualTo(atSnapshot);
        snapshot = hash.snapshot();
        atSnapshot = Map.copyOf(model);
      }
    }
    assertThat(hash.size()).isEqualTo(model.size());
    assertThat(toMap(hash.copy().cursor())).isEqualTo(model);
  }

  @Test
  void aCopyIsIndependent() {
    HashValue hash = new HashValue();
    EncodingLimits limits = new EncodingLimits(new Config());
    hash.expect(1000, limits);
    hash.put(Slice.of("f"), Slice.of("1"), limits);
    HashValue copy = hash.copy();
    hash.put(Slice.of("f"), Slice.of("2"), limits);
    assertThat(toMap(copy.cursor())).isEqualTo(Map.of("f", "1"));
  }

  private static Map<String, String> toMap(Cursor cursor) {
    Map<String, String> map = new HashMap<>();
    while (cursor.next()) {
      assertThat(map.put(cursor.element().toString(), cursor.value().toString())).isNull();
    }
    return map;
  }
}

package io.redquake.server.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What collections say they take is what the heap grows by. */
class HeapAccountingTest {
  private static final int ELEMENTS = 150_000;

  private final EncodingLimits limits = new EncodingLimits(new Config());

  @ParameterizedTest(name = "{0} of {1}")
  @CsvSource({
    "HASH, 10", "HASH, 150000", "SET, 10", "SET, 150000",
    "LIST, 10", "LIST, 150000", "ZSET, 10", "ZSET, 150000"
  })
  void isWithinAQuarterOfTheHeapUsed(ValueType type, int size) {
    Container[] all = new Container[ELEMENTS / size];
    long before = liveBytes();
    Arrays.setAll(all, _ -> fill(type, size));
    long used = liveBytes() - before;
    long accounted = Stream.of(all).mapToLong(Container::heapBytes).sum();

    assertThat((double) accounted / used).isBetween(0.8, 1.25);
  }

  private Container fill(ValueType type, int size) {
    Container container =
        switch (type) {
          case HASH -> new HashValue();
          case SET -> new SetValue();
          case ZSET -> new SortedSetValue();
          case LIST, STRING -> new ListValue();
        };
    for (int i = 0; i < size; i++) {
      Slice element = Slice.of("an element of a collection, number " + i);
      switch (container) {
        case HashValue hash -> hash.put(element, Slice.of("value"), limits);
        case SetValue set -> set.add(element, limits);
        case SortedSetValue set -> set.put(element, i * 7919 % 1000, limits);
        case ListValue list -> list.push(false, element, limits);
      }
    }
    return container;
  }

  /** The serial collector leaves some dead objects in place in all but every fourth collection. */
  private static long liveBytes() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      System.gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }
}

package io.redquake.server.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeyspaceTest {
  private final Random random = new Random(7);
  private final Keyspace keyspace = new Keyspace(new Config());
  private final Map<String, String> model = new HashMap<>();
  private Database db;

  @BeforeEach
  void open() {
    keyspace.open();
    db = keyspace.database(0);
  }

  @Test
  void holdsWhatAMapHoldsThroughSplitsAndMerges() {
    long emptyBytes = keyspace.bytesUsed();
    for (int i = 0; i < 100_000; i++) {
      change(60_000);
    }
    assertThat(contents().equals(model)).isTrue();
    assertThat(db.expiringSize())
        .isEqualTo(model.values().stream().filter(value -> !value.endsWith("@-1")).count());
    model.keySet().forEach(key -> db.delete(Slice.of(key)));
    assertThat(db.size()).isZero();
    assertThat(db.dataBytes()).isZero();
    assertThat(keyspace.bytesUsed()).isEqualTo(emptyBytes);
  }

  @Test
  void aScanMeetsEveryKeyThatStaysOnceWhileTheTableGrowsAndShrinks() {
    List<String> staying = IntStream.range(0, 2_000).mapToObj(i -> "stay" + i).toList();
    staying.forEach(key -> db.setString(Slice.of(key), Slice.of(""), Database.NO_EXPIRY));
    List<String> seen = new ArrayList<>();
    long cursor = 0;
    int step = 0;
    do {
      cursor = db.scan(cursor, 300, entry -> seen.add(entry.key().toString()));
      for (int i = 0; i < 30_000 && step < 12; i++) {
        if (step % 2 == 0) {
          db.setString(Slice.of("go" + i), Slice.of(""), Database.NO_EXPIRY);
        } else {
          db.delete(Slice.of("go" + i));
        }
      }
      step++;
    } while (cursor != 0);
    assertThat(step).isGreaterThan(6);
    assertThat(seen.stream().filter(key -> key.startsWith("stay")).sorted())
        .isEqualTo(staying.stream().sorted().toList());
  }

  @Test
  void aSnapshotIsOfItsFirstMomentWhateverHappensAndAlsoAfterOneWasCancelled() {
    for (int round = 0; round < 5; round++) {
      for (int i = 0; i < 10_000; i++) {
        change(20_000 + 5_000 * round);
      }
      Map<String, String> expected = Map.copyOf(model);
      Map<String, String> saved = new HashMap<>();
      Snapshot snapshot =
          keyspace.beginSnapshot((_, entry) ->
              saved.merge(entry.key().toString(), describe(entry), (_, _) -> "twice"));
      for (int step = 0; snapshot.step(100); step++) {
        for (int i = 0; i < 60; i++) {
          change(60_000);
        }
        if (step == 20 && round == 1) {
          snapshot.cancel();
        } else if (step == 20 && round == 3) {
          db.flush();
          model.clear();
        }
      }
      assertThat(saved.equals(expected)).as("round " + round).isEqualTo(round != 1);
    }
  }

  @Test
  void anExpiredKeyIsRemovedAndLoggedButNotWhileLoading() {
    List<String> removed = new ArrayList<>();
    keyspace.setRemovalListener((_, key) -> removed.add(key.toString()));
    keyspace.setTime(1_000);
    db.setString(Slice.of("k"), Slice.of("v"), 2_000);
    keyspace.setTime(2_000);
    assertThat(db.peek(Slice.of("k"))).isNotNull();
    keyspace.setTime(2_001);
    keyspace.setLoading(true);
    assertThat(db.peek(Slice.of("k"))).isNotNull();
    keyspace.setLoading(false);
    assertThat(db.peek(Slice.of("k"))).isNull();
    assertThat(removed).containsExactly("k");
  }

  @Test
  void aShortenedStringDoesNotShowItsOldBytesWhenItGrowsAgain() {
    db.setString(Slice.of("k"), Slice.of("secret-secret"), Database.NO_EXPIRY);
    db.setString(Slice.of("k"), Slice.of("a"), Database.NO_EXPIRY);
    db.editString(Slice.of("k"), 4);
    assertThat(db.peek(Slice.of("k")).string()).hasToString("a\0\0\0");
  }

  private void change(int keys) {
    String name = "key:" + random.nextInt(keys);
    Slice key = Slice.of(name);
    String old = model.get(name);
    String text = old == null ? "" : old.substring(0, old.indexOf('@'));
    long expiry = random.nextBoolean() ? Database.NO_EXPIRY : Long.MAX_VALUE - random.nextInt(9);
    switch (random.nextInt(6)) {
      case 0 -> {
        db.delete(key);
        model.remove(name);
      }
      case 1 -> {
        db.setExpiry(key, expiry);
        model.computeIfPresent(name, (_, _) -> text + "@" + expiry);
      }
      case 2 -> {
        db.editString(key, text.length() + 9);
        model.put(
            name, text + "\0".repeat(9) + (old == null ? "@-1" : old.substring(text.length())));
      }
      default -> {
        String value = "v".repeat(random.nextInt(40));
        db.setString(key, Slice.of(value), expiry);
        model.put(name, value + "@" + expiry);
      }
    }
  }

  private Map<String, String> contents() {
    Map<String, String> contents = new HashMap<>();
    keyspace
        .beginSnapshot((_, entry) -> contents.put(entry.key().toString(), describe(entry)))
        .finish();
    return contents;
  }

  private static String describe(Entry entry) {
    return entry.string() + "@" + entry.expiryMillis();
  }
}

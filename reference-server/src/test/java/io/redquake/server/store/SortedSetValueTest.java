package io.redquake.server.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.base.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class SortedSetValueTest {
  private record Member(double score, String name) {}

  private static final Comparator<Member> ORDER =
      Comparator.comparingDouble(Member::score).thenComparing(Member::name);

  private final SortedSetValue set = new SortedSetValue();
  private final List<Member> ranked = new ArrayList<>();
  private final Map<String, Member> byName = new HashMap<>();

  @Property(tries = 40, seed = "5", shrinking = ShrinkingMode.OFF)
  void behavesAsASortedListAndKeepsSnapshotsStill(@ForAll long seed) {
    new SortedSetValueTest().run(new Samples(seed));
  }

  private void run(Samples samples) {
    int scores = List.of(1, 20, 1_000_000).get(samples.random.nextInt(3));
    Cursor snapshot = set.snapshot();
    List<Member> atSnapshot = List.of();
    for (int step = 0; step < samples.steps(); step++) {
      String name = samples.member();
      double score = scores == 20 && step % 2 == 0 ? step : samples.random.nextInt(scores);
      check(name, score);
      Member old = byName.remove(name);
      if (old != null) {
        ranked.remove(Collections.binarySearch(ranked, old, ORDER));
      }
      if (samples.grows(step)) {
        assertThat(set.put(Slice.of(name), score, samples.limits)).isEqualTo(old == null);
        Member member = new Member(score, name);
        ranked.add(~Collections.binarySearch(ranked, member, ORDER), member);
        byName.put(name, member);
      } else {
        assertThat(set.remove(Slice.of(name))).isEqualTo(old != null);
        if (step > samples.steps() / 2 && step % 200 == 0) {
          removeSomeRanks(samples.random);
        }
      }
      if (step % (samples.steps() / 7) == 0) {
        assertThat(read(snapshot).stream().sorted(ORDER).toList()).isEqualTo(atSnapshot);
        assertThat(read(set.cursor())).isEqualTo(ranked);
        snapshot = set.snapshot();
        atSnapshot = List.copyOf(ranked);
      }
    }
    assertThat(read(set.copy().cursor())).isEqualTo(ranked);
  }

  private void check(String name, double score) {
    int index = set.find(Slice.of(name));
    Member member = byName.get(name);
    assertThat(index >= 0).isEqualTo(member != null);
    if (member != null) {
      assertThat(set.score(index)).isEqualTo(member.score());
      assertThat(set.rank(index)).isEqualTo(Collections.binarySearch(ranked, member, ORDER));
    }
    assertThat(set.countBelow(score, false)).isEqualTo(modelCountBelow(score - 0.5));
    assertThat(set.countBelow(score, true)).isEqualTo(modelCountBelow(score + 0.5));
  }

  private int modelCountBelow(double absentScore) {
    return ~Collections.binarySearch(ranked, new Member(absentScore, ""), ORDER);
  }

  private void removeSomeRanks(SplittableRandom random) {
    int count = random.nextInt(ranked.size() / 8 + 1);
    int from = random.nextInt(ranked.size() - count + 1);
    set.removeRanks(from, count);
    List<Member> removed = ranked.subList(from, from + count);
    removed.forEach(member -> byName.remove(member.name()));
    removed.clear();
  }

  private static List<Member> read(Cursor cursor) {
    List<Member> members = new ArrayList<>();
    while (cursor.next()) {
      members.add(new Member(cursor.score(), cursor.element().toString()));
    }
    return members;
  }
}

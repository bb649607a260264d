package io.redquake.workloads.kit;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.RejectionInversionZipfSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;

/**
 * How one of {@code count} keys, numbered from 0, is chosen.
 *
 * @param skew the exponent of {@code zipf} and {@code latest}
 * @param hotKeys the share of keys in the hotspot
 * @param hotOperations the share of operations that go there
 * @param deviation of {@code gaussian}, as a share of the keys
 */
public record KeyChoice(
    int count,
    Distribution distribution,
    double skew,
    double hotKeys,
    double hotOperations,
    double deviation) {

  /** The most keys of a workload that keeps a history of each and reads each at the end. */
  public static final int MAX_CHECKED_KEYS = 10_000_000;

  public enum Distribution {
    UNIFORM,
    ZIPF,
    HOTSPOT,
    GAUSSIAN,
    SEQUENTIAL,
    LATEST
  }

  /** One thread's source of key numbers. */
  public interface Picker {
    int next(boolean forWrite);
  }

  public static KeyChoice uniform(int count) {
    return new KeyChoice(count, Distribution.UNIFORM, 0, 0, 0, 0);
  }

  /** Reads the parameters that shape a choice among {@code count} keys. */
  public static KeyChoice read(Settings settings, int count, Distribution fallback) {
    return shaped(
        settings, count, settings.get("distribution", Type.choice(Distribution.class), fallback));
  }

  /** As above, after the parameter {@code name} that gives the count. */
  public static KeyChoice read(Settings settings, String name, int count, Distribution fallback) {
    return read(settings, settings.get(name, Type.integer(1, MAX_CHECKED_KEYS), count), fallback);
  }

  /** As {@link #read}, where the distribution is known already. */
  public static KeyChoice shaped(Settings settings, int count, Distribution distribution) {
    return new KeyChoice(
        count,
        distribution,
        settings.get("skew", Type.number(0.01, 10), 0.99),
        settings.get("hot-keys", Type.SHARE, 0.1),
        settings.get("hot-operations", Type.SHARE, 0.9),
        settings.get("deviation", Type.SHARE, 0.15));
  }

  /** Starts the choice anew for a run. The pickers that the result makes share one position. */
  public Function<Rng, Picker> start() {
    AtomicLong position = new AtomicLong();
    return rng ->
        switch (distribution) {
          case UNIFORM -> even(rng, count);
          case ZIPF -> zipf(rng);
          case HOTSPOT -> hotspot(rng);
          case GAUSSIAN -> gaussian(rng);
          case SEQUENTIAL -> _ -> Math.floorMod(position.getAndIncrement(), count);
          case LATEST -> latest(rng, position);
        };
  }

  private static Picker even(Rng rng, int count) {
    return _ -> rng.below(count);
  }

  private Picker zipf(Rng rng) {
    DiscreteSampler ranks = RejectionInversionZipfSampler.of(rng, count, skew);
    return _ -> ranks.sample() - 1;
  }

  private Picker hotspot(Rng rng) {
    int hot = Math.clamp(Math.round(count * hotKeys), 1, count);
    return _ ->
        hot == count || rng.chance(hotOperations) ? rng.below(hot) : hot + rng.below(count - hot);
  }

  private Picker gaussian(Rng rng) {
    ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(rng);
    return _ ->
        Math.floorMod((long) Math.floor(count * (0.5 + deviation * normal.sample())), count);
  }

  private Picker latest(Rng rng, AtomicLong position) {
    Picker age = zipf(rng);
    return forWrite ->
        Math.floorMod(
            forWrite ? position.getAndIncrement() : position.get() - 1 - age.next(false), count);
  }
}

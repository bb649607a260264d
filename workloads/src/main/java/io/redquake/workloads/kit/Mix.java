package io.redquake.workloads.kit;

import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * The {@code mix} parameter: each operation's weight. One that a given mix leaves out is not run.
 */
public final class Mix {
  private Mix() {}

  public static List<OperationType> read(Settings settings, OperationType... defaults) {
    boolean given = settings.has("mix");
    List<OperationType> mix = new ArrayList<>();
    settings.section(
        "mix",
        "",
        weights -> {
          for (OperationType type : defaults) {
            double weight =
                weights.get(type.name(), Type.number(0, 1e9), given ? 0 : type.weight());
            if (weight > 0) {
              mix.add(new OperationType(type.name(), weight, type.exclusive(), type.staleRead()));
            }
          }
          return mix;
        });
    if (mix.isEmpty()) {
      throw settings.problem("mix", "'mix' must give some operation a weight above 0");
    }
    return List.copyOf(mix);
  }
}

package io.redquake.harness.scenario;

import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.api.WorkloadProvider;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;

/** An entry of a scenario's {@code workloads}. */
public record WorkloadSpec(
    String name, double weight, Function<WorkloadContext, Workload> factory) {
  static final String DEFAULT = "cache";

  /** What an entry without {@code use} is. */
  static final String OWN = "custom";

  private static final int MAX_WORKLOADS = 100;

  /** The bundled workloads and those on the class path. */
  public static List<WorkloadProvider> providers() {
    return ServiceLoader.load(WorkloadProvider.class).stream()
        .map(ServiceLoader.Provider::get)
        .toList();
  }

  static List<WorkloadSpec> readAll(Settings scenario, Map<String, Node> flagParameters) {
    Type<WorkloadProvider> providers = Type.oneOf(providers(), WorkloadProvider::name);
    Set<String> names = new HashSet<>();
    Set<String> knownParameters = new HashSet<>();
    List<WorkloadSpec> specs =
        scenario.sections(
            "workloads",
            "use",
            entry -> {
              flagParameters.forEach(entry::override);
              WorkloadSpec spec = read(entry, providers, names);
              entry.keys().forEach(key -> knownParameters.add(key.name()));
              return spec;
            });
    if (specs.size() > MAX_WORKLOADS) {
      throw scenario.problem("workloads", "there may be " + MAX_WORKLOADS + " workloads at most");
    }
    flagParameters.forEach((name, value) -> {
      if (!knownParameters.contains(name)) {
        throw value.problem("none of the run's workloads has the parameter '" + name + "'");
      }
    });
    return specs;
  }

  static WorkloadSpec read(Settings entry, Type<WorkloadProvider> providers, Set<String> names) {
    Optional<WorkloadProvider> used = entry.find("use", providers);
    if (used.isEmpty() && !entry.has("name")) {
      throw entry.missing("use", "a workload's name, unless this is your own and has a 'name'");
    }
    WorkloadProvider provider = used.orElseGet(() -> providers.parser().apply(OWN));
    String unusedName = provider.name();
    for (int n = 2; names.contains(unusedName); n++) {
      unusedName = provider.name() + "-" + n;
    }
    String name = entry.get("name", Type.TEXT, unusedName);
    if (!name.matches("[^\\p{Cntrl}{}]{1,100}")) {
      throw entry.problem("name", "a name has 1 to 100 characters, and no braces");
    }
    if (!names.add(name.toLowerCase(Locale.ROOT))) {
      throw entry.problem("name", "two workloads are named '" + name + "'");
    }
    double weight = entry.get("weight", Type.number(0.000_001, 1e9), 1.0);
    return new WorkloadSpec(name, weight, provider.configure(entry));
  }
}

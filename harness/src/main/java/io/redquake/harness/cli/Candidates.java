package io.redquake.harness.cli;

import io.redquake.harness.scenario.WorkloadSpec;
import io.redquake.workloads.BundledScenarios;
import io.redquake.workloads.api.WorkloadProvider;
import java.util.Iterator;

/** Values for the shell to complete. */
final class Candidates {
  private Candidates() {}

  static final class Scenarios implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return BundledScenarios.names().iterator();
    }
  }

  static final class Workloads implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return WorkloadSpec.providers().stream().map(WorkloadProvider::name).iterator();
    }
  }
}

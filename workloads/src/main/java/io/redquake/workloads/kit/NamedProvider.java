package io.redquake.workloads.kit;

import io.redquake.workloads.api.WorkloadProvider;

/** A provider whose name and description are constants. */
public abstract class NamedProvider implements WorkloadProvider {
  private final String name;
  private final String description;

  protected NamedProvider(String name, String description) {
    this.name = name;
    this.description = description;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String description() {
    return description;
  }
}

package io.redquake.reports.compare;

import io.redquake.reports.text.Show;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A figure that can be compared.
 *
 * @param operation null for all operations together
 */
public record Metric(Kind kind, @Nullable String operation) {

  public enum Kind {
    THROUGHPUT("throughput", "throughput", 0),
    P50("p50", "p50", 50),
    P95("p95", "p95", 95),
    P99("p99", "p99", 99),
    P999("p999", "p99.9", 99.9),
    SERVER_CPU("serverCpuPerOperation", "server CPU per operation", 0),
    MEMORY("serverMemory", "server memory", 0);

    private final String id;
    private final String label;
    private final double percentile;

    Kind(String id, String label, double percentile) {
      this.id = id;
      this.label = label;
      this.percentile = percentile;
    }

    public String label() {
      return label;
    }

    /** 0 for what is not a latency. */
    double percentile() {
      return percentile;
    }
  }

  /** Empty for a metric of a later version. */
  static Optional<Metric> ofId(String id) {
    int colon = id.lastIndexOf(':');
    return Arrays.stream(Kind.values())
        .filter(kind -> kind.id.equals(id.substring(colon + 1)))
        .map(kind -> new Metric(kind, colon < 0 ? null : id.substring(0, colon)))
        .findFirst();
  }

  /** Such as {@code p99} or {@code cache.get:p99}. */
  public String id() {
    return operation == null ? kind.id : operation + ":" + kind.id;
  }

  public String label() {
    return operation == null ? kind.label : kind.label + " of " + operation;
  }

  public boolean higherIsBetter() {
    return kind == Kind.THROUGHPUT;
  }

  /** The unit of this metric's values. */
  public String unit() {
    return switch (kind) {
      case THROUGHPUT -> "operations/s";
      case MEMORY -> "bytes";
      default -> "microseconds";
    };
  }

  public String show(double value) {
    return switch (kind) {
      case THROUGHPUT -> Show.rate(value);
      case MEMORY -> Show.bytes(value);
      case SERVER_CPU -> Show.number(value) + " us";
      default -> Show.nanos(value * 1000);
    };
  }
}

package io.redquake.reports.facts;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a run directory's {@code events.jsonl}. These records are a stored format: a
 * component may be added if it can be null, and none may be renamed. Times named {@code atMillis},
 * {@code startMillis} or {@code endMillis} count from the start of the measured phase.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "plan", value = Plan.class),
  @JsonSubTypes.Type(name = "server", value = Fact.Server.class),
  @JsonSubTypes.Type(name = "measuring", value = Fact.Measuring.class),
  @JsonSubTypes.Type(name = "interval", value = Interval.class),
  @JsonSubTypes.Type(name = "sample", value = ServerSample.class),
  @JsonSubTypes.Type(name = "slow-command", value = Fact.SlowCommand.class),
  @JsonSubTypes.Type(name = "latency-event", value = Fact.LatencyEvent.class),
  @JsonSubTypes.Type(name = "fault-start", value = Fact.FaultStart.class),
  @JsonSubTypes.Type(name = "fault-end", value = Fact.FaultEnd.class),
  @JsonSubTypes.Type(name = "check", value = Check.class),
  @JsonSubTypes.Type(name = "figure", value = Fact.Figure.class),
  @JsonSubTypes.Type(name = "node-load", value = Fact.NodeLoad.class),
  @JsonSubTypes.Type(name = "note", value = Fact.Note.class),
  @JsonSubTypes.Type(name = "doubt", value = Fact.Doubt.class),
  @JsonSubTypes.Type(name = "partial-load", value = Fact.PartialLoad.class),
  @JsonSubTypes.Type(name = "end", value = Fact.End.class)
})
public interface Fact {

  /** What answered at the target. */
  record Server(@Nullable String product, @Nullable String version, Map<String, String> settings)
      implements Fact {}

  /** The wall-clock time at which the measured phase begins: time 0 of every other fact. */
  record Measuring(long epochMillis) implements Fact {}

  /**
   * A SLOWLOG entry, without its values.
   *
   * @param atMillis the best guess of when the command ended
   * @param uncertaintyMillis how far off that may be, either way
   */
  record SlowCommand(
      long atMillis,
      long uncertaintyMillis,
      long durationMicros,
      String command,
      @Nullable String key)
      implements Fact {}

  /** An entry of the server's latency monitor, such as {@code fork}; placed as a slow command. */
  record LatencyEvent(long atMillis, long uncertaintyMillis, String event, long durationMillis)
      implements Fact {}

  /**
   * Written as soon as a fault begins.
   *
   * @param id unique in the run; each repeat of a fault has its own
   */
  record FaultStart(int id, String kind, String description, long startMillis) implements Fact {}

  /** Written once a fault is over and its effect and healing have been looked at. */
  record FaultEnd(int id, long endMillis, boolean tookEffect, boolean healed, String evidence)
      implements Fact {}

  /**
   * A number that a workload reports beside its checks.
   *
   * @param unit such as {@code %}, or empty for a count or ratio
   */
  record Figure(String workload, String name, double value, String unit) implements Fact {}

  /** What one node of a cluster or replicated group served over the measured phase. */
  record NodeLoad(
      String node,
      String role,
      long ok,
      long errors,
      long redirects,
      long p50Micros,
      long p99Micros,
      long maxMicros)
      implements Fact {
    public long load() {
      return ok + errors;
    }
  }

  /** A sentence for the reader that does not bear on the verdict. */
  record Note(String text) implements Fact {}

  /** A sentence that says why the run cannot pass: it makes the verdict inconclusive at best. */
  record Doubt(String text) implements Fact {}

  /** A shard was missing, late or cut short, so a low throughput is not the server's doing. */
  record PartialLoad() implements Fact {}

  /** The last fact. A run without one was killed. */
  record End(Status status, @Nullable String message) implements Fact {
    public enum Status {
      COMPLETED,
      INTERRUPTED,
      ERROR
    }

    public static End completed() {
      return new End(Status.COMPLETED, null);
    }

    public static End interrupted() {
      return new End(Status.INTERRUPTED, null);
    }

    public static End error(String message) {
      return new End(Status.ERROR, message);
    }
  }
}

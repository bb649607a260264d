package io.redquake.harness.load;

import io.redquake.reports.facts.Plan;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Workload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every kind of operation in a run, and how often each is chosen. */
public final class Mix {
  /** A workload and its part of the operations, relative to the others. */
  public record Member(String name, double weight, Workload workload) {}

  /**
   * One operation type of one workload.
   *
   * @param index among all kinds
   * @param member its workload's place among the members
   * @param type its place in that workload's operations
   */
  record Kind(
      int index, int member, int type, boolean exclusive, boolean staleRead, Plan.Operation name) {}

  private final List<Member> members;
  private final @Nullable Wait wait;
  private final Kind[] kinds;

  /** For each kind, the highest random {@code int} that chooses it or an earlier one. */
  private final int[] bounds;

  public Mix(List<Member> members) {
    this(members, null);
  }

  /** With {@code wait}, it follows every operation that may write. */
  public Mix(List<Member> members, @Nullable Wait wait) {
    this.wait = wait;
    this.members = List.copyOf(members);
    List<Kind> found = new ArrayList<>();
    List<Double> shares = new ArrayList<>();
    double memberWeights = members.stream().mapToDouble(Member::weight).sum();
    for (int m = 0; m < members.size(); m++) {
      Member member = members.get(m);
      List<OperationType> types = member.workload().operations();
      double typeWeights = types.stream().mapToDouble(OperationType::weight).sum();
      for (int t = 0; t < types.size(); t++) {
        OperationType type = types.get(t);
        Plan.Operation name = new Plan.Operation(member.name(), type.name());
        found.add(new Kind(found.size(), m, t, type.exclusive(), type.staleRead(), name));
        shares.add(member.weight() / memberWeights * type.weight() / typeWeights);
      }
    }
    kinds = found.toArray(Kind[]::new);
    bounds = new int[kinds.length];
    double covered = 0;
    for (int k = 0; k < kinds.length; k++) {
      covered += shares.get(k);
      bounds[k] = (int) (Integer.MIN_VALUE + covered * 0x1p32);
    }
    bounds[kinds.length - 1] = Integer.MAX_VALUE;
  }

  public List<Member> members() {
    return members;
  }

  public List<Plan.Operation> operations() {
    return kinds().stream().map(Kind::name).toList();
  }

  /** Whether any operation may be answered by a replica. */
  public boolean hasStaleReads() {
    return kinds().stream().anyMatch(Kind::staleRead);
  }

  List<Kind> kinds() {
    return List.of(kinds);
  }

  Kind choose(int random) {
    int k = 0;
    while (random > bounds[k]) {
      k++;
    }
    return kinds[k];
  }

  /** One connection's actors, in the order of the members. */
  Actor[] newActors(int thread, int connection) {
    return members.stream()
        .map(Member::workload)
        .map(workload -> {
          Actor actor = workload.newActor(thread, connection);
          return wait == null ? actor : new Acknowledged(actor, workload.operations(), wait);
        })
        .toArray(Actor[]::new);
  }
}

package io.redquake.harness.diff;

import io.redquake.harness.run.Interrupt;
import io.redquake.harness.run.KeyPrefix;
import io.redquake.harness.target.Target;
import io.redquake.harness.target.TargetSpec;
import io.redquake.protocol.differential.SequenceGenerator;
import io.redquake.reports.diff.ReplyDiff;
import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.UsageException;
import java.lang.module.ModuleDescriptor.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** One whole {@code diff}: starts the targets, runs the sequences and says what it found. */
public final class DiffRun {
  private static final int STEPS_PER_SEQUENCE = 500;

  /**
   * Earlier releases can be ended by arguments that the generator draws, such as a huge count for
   * SRANDMEMBER. They have too many such faults for a list of what to leave out.
   */
  private static final String OLDEST_SAFE_REDIS = "7.0.12";

  public record Side(String name, TargetSpec target) {}

  /**
   * What to run.
   *
   * @param sequences how many, in each protocol
   * @param command the command line that repeats it
   */
  public record Options(
      long seed,
      int sequences,
      String keyStem,
      Duration timeout,
      Set<ReplyDiff.Kind> allowed,
      boolean allowDisruption,
      String command) {}

  private final Options options;
  private final Interrupt interrupt;
  private final String keyPrefix;
  private final List<String> notes = new ArrayList<>();
  private int sequencesRun;

  public DiffRun(Options options, Interrupt interrupt) {
    this.options = options;
    this.interrupt = interrupt;
    // The braces keep all keys on one node of a cluster.
    keyPrefix = KeyPrefix.unique(options.keyStem() + "{").text().replaceFirst(":$", "}:");
  }

  public ReplyDiff run(Side standard, Side candidate) {
    long startMillis = System.currentTimeMillis();
    try (Target firstTarget = standard.target().start(false);
        Target secondTarget = candidate.target().start(false);
        Peer first = connect(standard, firstTarget);
        Peer second = connect(candidate, secondTarget)) {
      requireSafe(standard, first);
      requireSafe(candidate, second);
      ReplyDiff.Server firstServer = describe(standard, first);
      ReplyDiff.Server secondServer = describe(candidate, second);
      Differ differ = new Differ(first, second, keyPrefix, interrupt);
      String failure = null;
      try {
        compareInBothProtocols(differ);
      } catch (RunException e) {
        failure = e.getMessage();
      }
      boolean interrupted = failure == null && interrupt.isRequested();
      return new ReplyDiff(
          RunFiles.FORMAT,
          options.command(),
          startMillis,
          (System.currentTimeMillis() - startMillis) / 1000.0,
          firstServer,
          secondServer,
          options.seed(),
          sequencesRun,
          differ.rows(),
          options.allowed(),
          notes,
          interrupted ? "The comparison was interrupted." : failure,
          failure != null);
    }
  }

  private void requireSafe(Side side, Peer peer) {
    if (side.target().ours() || options.allowDisruption()) {
      return;
    }
    String version = peer.redisVersion();
    if (version.matches("[0-9]{1,9}(\\.[0-9]{1,9}){1,2}")
        && Version.parse(version).compareTo(Version.parse(OLDEST_SAFE_REDIS)) < 0) {
      throw new UsageException(
          ("%s reports Redis %s, and some of diff's arguments crash releases before %s. Compare a"
                  + " copy (process:PATH, docker:IMAGE), or give --allow-disruption.")
              .formatted(side.name(), version, OLDEST_SAFE_REDIS));
    }
  }

  private void compareInBothProtocols(Differ differ) {
    SplittableRandom seeds = new SplittableRandom(options.seed());
    differ.probeTransactions();
    compareSequences(differ, seeds);
    if (differ.switchToResp3()) {
      compareSequences(differ, seeds);
    } else {
      notes.add("Only RESP2 was compared, since HELLO 3 was refused.");
    }
    if (differ.sequencesCutShort() > 0) {
      notes.add(
          Show.count(differ.sequencesCutShort(), "sequence")
              + " had too many differences to be compared to the end.");
    }
  }

  private void compareSequences(Differ differ, SplittableRandom seeds) {
    for (int i = 0; i < options.sequences() && !interrupt.isRequested(); i++) {
      differ.compare(
          new SequenceGenerator(seeds.nextLong(), keyPrefix).generate(STEPS_PER_SEQUENCE));
      sequencesRun++;
    }
  }

  private Peer connect(Side side, Target target) {
    return new Peer(
        side.name(),
        Peer.nodeFor(target, keyPrefix, options.timeout()),
        options.timeout(),
        new SequenceGenerator(0, keyPrefix).cleanUp());
  }

  private static ReplyDiff.Server describe(Side side, Peer peer) {
    return new ReplyDiff.Server(side.name(), side.target().label(), peer.software());
  }
}

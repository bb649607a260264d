package io.redquake.harness.bigkeys;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Seeds;
import io.redquake.protocol.resp.RespException;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the big keys of a running server: every database of every primary, one after another. */
public final class LiveScan {
  private static final Pattern KEYSPACE_LINE =
      Pattern.compile("db([0-9]{1,9}) keys=([0-9]{1,18}).*");
  private static final int BATCH_KEYS = 500;
  private static final int LEAST_BATCHES_PER_SECOND = 20;
  private static final long LONGEST_NAP_NANOS = 100_000_000;

  /**
   * How to scan.
   *
   * @param database empty for all that hold keys
   * @param samples the most elements that the server reads to size one key
   */
  public record Options(OptionalInt database, long keysPerSecond, int samples, Duration timeout) {}

  /** One database of one server; {@code keys} is 0 if the server does not tell. */
  private record Keyspace(Endpoint endpoint, String node, long keys) {}

  private final Options options;
  private final Findings findings;
  private final ScanProgress progress;
  private long dueNanos;

  public LiveScan(Options options, Findings findings, ScanProgress progress) {
    this.options = options;
    this.findings = findings;
    this.progress = progress;
  }

  /** Returns false if it was stopped. */
  public boolean run(Target target) {
    try {
      Seeds seeds = target.recognised(options.timeout());
      List<Keyspace> keyspaces = new ArrayList<>();
      for (Endpoint primary : Discovery.of(seeds, options.timeout()).primaries()) {
        keyspaces.addAll(
            keyspaces(primary, seeds instanceof Seeds.Cluster ? primary.toString() : ""));
      }
      long total = keyspaces.stream().mapToLong(Keyspace::keys).sum();
      dueNanos = System.nanoTime();
      return keyspaces.stream().allMatch(keyspace -> scan(keyspace, total));
    } catch (RespException e) {
      throw new RunException("The server's reply cannot be understood: " + e.getMessage(), e);
    }
  }

  private List<Keyspace> keyspaces(Endpoint primary, String node) {
    int named = options.database().orElse(primary.login().database());
    boolean onlyOne = options.database().isPresent() || named != 0;
    try (Session session = SocketSession.open(primary, options.timeout())) {
      List<Keyspace> all = new ArrayList<>();
      Info.of(session, "keyspace")
          .fields()
          .forEach((name, counts) -> {
            Matcher line = KEYSPACE_LINE.matcher(name + " " + counts);
            if (line.matches() && (!onlyOne || Integer.parseInt(line.group(1)) == named)) {
              Endpoint endpoint = inDatabase(primary, Integer.parseInt(line.group(1)));
              all.add(new Keyspace(endpoint, node, Long.parseLong(line.group(2))));
            }
          });
      if (all.isEmpty() && !onlyOne && session.attempt("INFO", "keyspace").isError()) {
        findings.note(
            "The server denies INFO, so only database 0 was scanned; --db names another.");
      }
      all.sort(Comparator.comparingInt(keyspace -> keyspace.endpoint().login().database()));
      return all.isEmpty() ? List.of(new Keyspace(inDatabase(primary, named), node, 0)) : all;
    }
  }

  private static Endpoint inDatabase(Endpoint node, int database) {
    Endpoint.Login login = node.login();
    return node.with(new Endpoint.Login(login.user(), login.password(), database, login.resp3()));
  }

  private boolean scan(Keyspace keyspace, long totalKeys) {
    int batchKeys = Math.clamp(options.keysPerSecond() / LEAST_BATCHES_PER_SECOND, 1, BATCH_KEYS);
    try (Session sieving = SocketSession.open(keyspace.endpoint(), options.timeout());
        Session inspecting = SocketSession.open(keyspace.endpoint(), options.timeout())) {
      int database = keyspace.endpoint().login().database();
      Inspector inspector =
          new Inspector(inspecting, keyspace.node(), database, options.samples(), findings);
      Sieve sieve = new Sieve(sieving, batchKeys, findings, inspector);
      boolean goOn = true;
      while (goOn && !sieve.isDone()) {
        goOn = pause(sieve.step(), totalKeys);
      }
      inspector.flush();
      return goOn;
    }
  }

  /** Keeps the rate. Time lost to a slow server is not made up for by a burst. */
  private boolean pause(int keys, long totalKeys) {
    dueNanos =
        Math.max(dueNanos + keys * 1_000_000_000L / options.keysPerSecond(), System.nanoTime());
    double share =
        totalKeys == 0 ? Double.NaN : Math.min(1, (double) findings.scanned() / totalKeys);
    while (progress.reached(share, findings.scanned(), findings.found())) {
      long leftNanos = dueNanos - System.nanoTime();
      if (leftNanos <= 0) {
        return true;
      }
      LockSupport.parkNanos(Math.min(leftNanos, LONGEST_NAP_NANOS));
    }
    return false;
  }
}

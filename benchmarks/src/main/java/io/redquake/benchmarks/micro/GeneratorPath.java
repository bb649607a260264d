package io.redquake.benchmarks.micro;

import io.redquake.harness.load.Tally;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.cache.CacheWorkload;
import io.redquake.workloads.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What the generator does for one operation, in batches as on a pipelined connection. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(GeneratorPath.BATCH)
@Fork(value = 1, jvmArgs = "-XX:+UseSerialGC")
@Warmup(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public class GeneratorPath {
  static final int BATCH = 64;
  private static final int GET = 0;
  private static final int SET = 1;

  private final RespWriter out = new RespWriter();
  private final Operation operation = new Operation();
  private final ReplyStream stream = new ReplyStream();
  private final Tally tally = new Tally(1, Duration.ofSeconds(15));
  private final byte[] replies = replies();
  private final Actor actor =
      new CacheWorkload.Provider()
          .configure(Settings.of(Map.of()))
          .apply(new WorkloadContext("cache", "rq:12345678:", 1, 1, 1, BATCH, Path.of(""), () -> 0))
          .newActor(0, 0);
  private long nowNanos;

  @Benchmark
  public int encodeGet() {
    return encode(GET);
  }

  @Benchmark
  public int encodeSet() {
    return encode(SET);
  }

  @Benchmark
  public int parse() {
    int bytes = 0;
    stream.accept(replies, replies.length);
    while (stream.advance()) {
      bytes += stream.reply().length();
    }
    return bytes;
  }

  /** A closed loop: operations that left together and came back together. */
  @Benchmark
  public void recordTogether() {
    nowNanos = (nowNanos + 7_919) & 0xf_ffff;
    for (int i = 0; i < BATCH; i++) {
      tally.ok(0, 0, 0, nowNanos);
    }
  }

  /** An open loop: each has a due time of its own. */
  @Benchmark
  public void recordApart() {
    nowNanos = (nowNanos + 7_919) & 0xf_ffff;
    for (int i = 0; i < BATCH; i++) {
      tally.ok(0, -1_000L * i, 0, nowNanos);
    }
  }

  private int encode(int type) {
    out.clear();
    for (int i = 0; i < BATCH; i++) {
      operation.start(type, 0, 1);
      actor.begin(operation, out);
    }
    return out.size();
  }

  private static byte[] replies() {
    RespWriter wire = new RespWriter();
    for (int i = 0; i < BATCH; i++) {
      wire.bulk("x".repeat(32));
    }
    return wire.toByteArray();
  }
}

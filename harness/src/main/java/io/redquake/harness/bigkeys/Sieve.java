package io.redquake.harness.bigkeys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.reports.bigkeys.Limits;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * Walks one database, and rules out nearly every key with one command: what takes little memory has
 * neither many bytes nor many elements. The rest go to the {@link Inspector}.
 */
final class Sieve {
  /**
   * The server reads this many elements of a key at most. A key that has more takes more than
   * {@link #SMALL_BYTES} in any case, so no huge element can hide among those left unread.
   */
  static final int SAMPLES = 128;

  private static final long SMALL_BYTES = 1024;
  private static final byte[] USAGE = "*5\r\n$6\r\nMEMORY\r\n$5\r\nUSAGE\r\n".getBytes(US_ASCII);
  private static final byte[] SAMPLED =
      new RespWriter().bulk("SAMPLES").bulk(SAMPLES).toByteArray();
  private static final byte[] FREQUENCY = "*3\r\n$6\r\nOBJECT\r\n$4\r\nFREQ\r\n".getBytes(US_ASCII);

  private final Session session;
  private final int batchKeys;
  private final Findings findings;
  private final Inspector inspector;
  private final long smallBytes;
  private final RespWriter out = new RespWriter();
  private List<byte[]> asked = List.of();
  private boolean scanning = true;
  private boolean probed;
  private boolean asksUsage;
  private boolean asksFrequency;

  Sieve(Session session, int batchKeys, Findings findings, Inspector inspector) {
    this.session = session;
    this.batchKeys = batchKeys;
    this.findings = findings;
    this.inspector = inspector;
    Limits limits = findings.limits();
    this.smallBytes =
        Math.min(
            Math.min(SMALL_BYTES, limits.elements()),
            Math.min(limits.stringBytes(), limits.collectionBytes()));
    session.send(out.command("SCAN", 0, "COUNT", batchKeys));
  }

  boolean isDone() {
    return !scanning && asked.isEmpty();
  }

  /**
   * Asks about the next batch, and reads the answers on the one before while the server works.
   * Returns the size of the new batch.
   */
  int step() {
    out.clear();
    List<byte[]> batch = scanning ? nextBatch() : List.of();
    for (byte[] key : batch) {
      if (asksFrequency) {
        out.raw(FREQUENCY).bulk(key);
      }
      if (asksUsage) {
        out.raw(USAGE).bulk(key).raw(SAMPLED);
      }
    }
    if (out.size() > 0) {
      session.send(out);
    }
    asked.forEach(this::sift);
    findings.countScanned(asked.size());
    asked = batch;
    return batch.size();
  }

  private List<byte[]> nextBatch() {
    ReplyReader reply = session.receive();
    if (reply.isError()) {
      throw new RunException("The server refused SCAN: " + reply.text());
    }
    String cursor = reply.next().text();
    scanning = !cursor.equals("0");
    if (scanning) {
      out.command("SCAN", cursor, "COUNT", batchKeys);
    }
    List<byte[]> keys = new ArrayList<>();
    for (int left = reply.next().elements(); left > 0; left--) {
      keys.add(reply.next().copyContent());
    }
    if (!probed && !keys.isEmpty()) {
      probed = true;
      asksUsage = inspector.tellsUsage(keys.getFirst());
      asksFrequency = findings.countsFrequency() && inspector.tellsFrequency(keys.getFirst());
    }
    return keys;
  }

  private void sift(byte[] key) {
    long frequency = asksFrequency ? session.receive().longOr(Findings.NONE) : Findings.NONE;
    if (findings.isAmongHottest(frequency)) {
      inspector.addHot(key, frequency);
    }
    long usage = asksUsage ? session.receive().longOr(Findings.NONE) : Findings.NONE;
    if (usage == Findings.NONE || usage > smallBytes) {
      inspector.add(key, usage);
    }
  }
}

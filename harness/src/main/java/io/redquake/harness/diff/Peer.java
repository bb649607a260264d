package io.redquake.harness.diff;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.run.ServerProfile;
import io.redquake.harness.target.Info;
import io.redquake.harness.target.Target;
import io.redquake.harness.topology.Discovery;
import io.redquake.harness.topology.Slots;
import io.redquake.protocol.differential.Reply;
import io.redquake.protocol.differential.Request;
import io.redquake.protocol.differential.Step;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespException;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One of the two servers. Every sequence runs on it from no keys, and leaves none. */
final class Peer implements AutoCloseable {
  private final String name;
  private final Endpoint endpoint;
  private final Duration timeout;
  private final Step cleanUp;
  private Session session;
  private int protocol = 2;

  Peer(String name, Endpoint endpoint, Duration timeout, Step cleanUp) {
    this.name = name;
    this.endpoint = endpoint;
    this.timeout = timeout;
    this.cleanUp = cleanUp;
    session = SocketSession.open(endpoint, timeout);
  }

  /** The node that has the keys with this prefix, which holds a hash tag. */
  static Endpoint nodeFor(Target target, String keyPrefix, Duration timeout) {
    int slot = Slots.of(keyPrefix.getBytes(ISO_8859_1));
    return Discovery.of(target.recognised(timeout), timeout)
        .shardOf(slot)
        .orElseThrow(() -> new RunException("No node of the cluster serves slot " + slot))
        .primary();
  }

  /** What the server calls itself, or nothing if it will not say. */
  String software() {
    return ServerProfile.describe(session);
  }

  /** The Redis release that the server claims to be, or nothing if it will not say. */
  String redisVersion() {
    String version = Info.of(session, "server").text("redis_version");
    if (!version.isEmpty()) {
      return version;
    }
    // No access rule can deny HELLO.
    List<String> fields =
        Reply.read(session.attempt("HELLO", 2)).elements().stream().map(Reply::text).toList();
    int place = fields.indexOf("version") + 1;
    return place > 0 && place < fields.size() ? fields.get(place) : "";
  }

  /** Returns the server's reply, which is an error if it does not speak RESP3. */
  Reply switchToResp3() {
    Reply reply = Reply.read(session.attempt("HELLO", 3));
    protocol = reply.type() == ReplyType.ERROR ? 2 : 3;
    return reply;
  }

  /** The replies to each step. */
  List<List<Reply>> run(List<Step> steps) {
    List<Request> requests = new ArrayList<>();
    steps.forEach(step -> requests.addAll(step.requests()));
    requests.addAll(cleanUp.requests());
    List<Reply> replies = new ArrayList<>();
    try {
      session.pipeline(
          requests.size(),
          (out, i) -> requests.get((int) i).writeTo(out),
          (reply, _) -> replies.add(Reply.read(reply)));
    } catch (RunException | RespException e) {
      String awaited = requests.get(replies.size()).name();
      String left = tryToCleanUp() ? "" : " Its test keys could not be removed.";
      throw new RunException(
          "%s: %s, while the reply to %s was due.%s"
              .formatted(name, e.getMessage(), awaited, left));
    }
    // A server that lacks DISCARD has only queued the deletion.
    if (replies.getLast().type() != ReplyType.INTEGER && !tryToCleanUp()) {
      throw new RunException(name + " refused DEL: " + replies.getLast().text());
    }
    List<List<Reply>> bySteps = new ArrayList<>();
    int next = 0;
    for (Step step : steps) {
      bySteps.add(replies.subList(next, next + step.requests().size()));
      next += step.requests().size();
    }
    return bySteps;
  }

  /** On a new connection, which then takes the place of the old. */
  private boolean tryToCleanUp() {
    session.close();
    try {
      session = SocketSession.open(endpoint, timeout);
      if (protocol == 3) {
        session.call("HELLO", 3);
      }
      RespWriter out = new RespWriter();
      cleanUp.requests().getFirst().writeTo(out);
      session.send(out);
      return session.receive().type() == ReplyType.INTEGER;
    } catch (RunException e) {
      return false;
    }
  }

  @Override
  public void close() {
    session.close();
  }
}

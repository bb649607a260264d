package io.redquake.workloads.cache;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Actor;
import io.redquake.workloads.api.CheckResult.Witness;
import io.redquake.workloads.api.Operation;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.check.Check;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.history.Entry;
import io.redquake.workloads.history.Recorder;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Errors;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Rng;
import io.redquake.workloads.kit.Values;

/** What the connections of one thread share: it writes requests and judges replies. */
final class CacheLane {
  enum Kind {
    GET,
    SET,
    MGET,
    MSET
  }

  private final Kind[] kinds;
  private final int keys;
  private final int keysPerCommand;
  private final KeyTemplate.Names names;
  private final CacheRequests requests;
  private final Values values;
  private final Presence presence;
  private final Check check;
  private final Rng rng;
  private final KeyChoice.Picker picker;
  private final Recorder misses;

  long judged;
  long measuredHits;
  long measuredMisses;

  CacheLane(CacheWorkload workload, Rng rng, KeyChoice.Picker picker, Recorder misses) {
    kinds = workload.weights.keySet().toArray(Kind[]::new);
    keys = workload.settings.keys().count();
    keysPerCommand = workload.settings.keysPerCommand();
    names = workload.names;
    requests = workload.requests;
    values = workload.values;
    presence = workload.presence;
    check = workload.check;
    this.rng = rng;
    this.picker = picker;
    this.misses = misses;
  }

  Actor actor(int connection) {
    return new Actor() {
      @Override
      public void begin(Operation operation, RespWriter out) {
        write(operation, out);
      }

      @Override
      public Step onReply(Operation operation, ReplyReader reply, long nowNanos, RespWriter out) {
        return judge(operation, reply, nowNanos, connection);
      }

      @Override
      public void abandon(Operation operation, long nowNanos) {}
    };
  }

  /** Judges the reply to a GET, or one element of that to an MGET. */
  Step judgeValue(int key, Operation operation, ReplyReader reply, long nowNanos, int connection) {
    if (reply.type() == ReplyType.BULK
        && values.isWhole(reply.buffer(), reply.offset(), reply.length(), key)) {
      measuredHits += operation.measuredCount();
      return Step.OK;
    }
    if (reply.isNull()) {
      measuredMisses += operation.measuredCount();
      presence.missed(misses, key, connection, operation, nowNanos);
      return Step.OK;
    }
    return notAsAsked("a read", key, operation, reply, nowNanos, connection);
  }

  private void write(Operation operation, RespWriter out) {
    Kind kind = kinds[operation.type()];
    int key = picker.next(kind == Kind.SET || kind == Kind.MSET);
    operation.key = key;
    if (kind == Kind.GET) {
      requests.get(out, key);
    } else if (kind == Kind.SET) {
      requests.set(out, key, rng);
    } else if (kind == Kind.MGET) {
      requests.multiGet(out, key, keysPerCommand, keys);
    } else {
      operation.extra = requests.multiSet(out, key, keysPerCommand, keys, rng);
      operation.stage = 0;
    }
  }

  private Step judge(Operation operation, ReplyReader reply, long nowNanos, int connection) {
    Kind kind = kinds[operation.type()];
    int key = (int) operation.key;
    judged++;
    if (kind == Kind.GET) {
      return judgeValue(key, operation, reply, nowNanos, connection);
    }
    if (kind == Kind.SET) {
      return judgeWrite(key, operation, reply, nowNanos, connection);
    }
    return kind == Kind.MGET
        ? judgeMultiGet(key, operation, reply, nowNanos, connection)
        : judgeMultiSet(key, operation, reply, nowNanos, connection);
  }

  private Step judgeWrite(
      int key, Operation operation, ReplyReader reply, long nowNanos, int connection) {
    if (reply.type() != ReplyType.STATUS) {
      return notAsAsked("a write", key, operation, reply, nowNanos, connection);
    }
    presence.written(key, operation.sentNanos(), nowNanos);
    return Step.OK;
  }

  private Step judgeMultiGet(
      int key, Operation operation, ReplyReader reply, long nowNanos, int connection) {
    if (reply.elements() != keysPerCommand) {
      return notAsAsked("an MGET", key, operation, reply, nowNanos, connection);
    }
    Step step = Step.OK;
    for (int i = 0; i < keysPerCommand && step == Step.OK; i++) {
      int next = CacheRequests.neighbour(key, i, keys);
      step = judgeValue(next, operation, reply.next(), nowNanos, connection);
    }
    return step;
  }

  private Step judgeMultiSet(
      int key, Operation operation, ReplyReader reply, long nowNanos, int connection) {
    if (operation.stage == 0) {
      Step step = Step.OK;
      for (int i = 0; i < keysPerCommand && step == Step.OK; i++) {
        int next = CacheRequests.neighbour(key, i, keys);
        step = judgeWrite(next, operation, reply, nowNanos, connection);
      }
      operation.state = step;
    } else {
      judged--;
      if (reply.isError()) {
        operation.noteError(reply.text());
        operation.state = operation.state == Step.OK ? Step.UNKNOWN : operation.state;
      }
    }
    return ++operation.stage == operation.extra && operation.state instanceof Step step
        ? step
        : Step.AWAIT;
  }

  private Step notAsAsked(
      String what, int key, Operation operation, ReplyReader reply, long nowNanos, int connection) {
    if (reply.isError()) {
      judged--;
      return Errors.ending(operation, reply);
    }
    check.violation(() -> {
      String got =
          reply.type() == ReplyType.BULK ? values.describeWrong(reply, keys) : reply.toString();
      String sentence = what + " of " + names.of(key) + " returned " + got;
      return new Proof(
          sentence, new Witness(Entry.who(connection), sentence, operation.sentNanos(), nowNanos));
    });
    operation.noteError(Call.WRONG_REPLY);
    return Step.UNKNOWN;
  }
}

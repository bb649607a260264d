package io.redquake.workloads.bigkey;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyType;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Values;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One big key and what it must hold: units numbered from 0, which are bytes of a string or elements
 * of a collection. A collection with a table may also hold passing elements, numbered above those.
 */
final class BigKey {
  private static final int STRING_PAGE_BYTES = 64 * 1024;

  final int number;
  final Shape shape;
  final String name;
  final int units;
  final int passingUnits;

  /** How many units one command adds, reads or removes. */
  final int page;

  /** Its copies that an operation without an answer may have left on the server. */
  final Queue<String> orphans = new ConcurrentLinkedQueue<>();

  private final Values values;
  private final int elementBytes;
  private final byte[] string;

  BigKey(int number, Shape shape, String name, BigKeySettings settings, long seed) {
    this.number = number;
    this.shape = shape;
    this.name = name;
    boolean isString = shape == Shape.STRING;
    units = isString ? settings.stringBytes() : settings.elements();
    passingUnits = shape.hasTable() ? Math.max(1, units / 2) : 0;
    page = isString ? STRING_PAGE_BYTES : settings.batch();
    values = new Values(seed, 0);
    elementBytes = settings.elementBytes();
    string = new byte[isString ? units : 0];
    values.write(string, 0, string.length, this.number, 0);
  }

  void preload(Session session) {
    session.call("UNLINK", name);
    if (shape == Shape.STRING) {
      session.call(shape.add, name, string);
    } else {
      session.load(
          Math.ceilDiv(units, page),
          (out, i) -> writeAdd(out, (int) i * page, pageEnd((int) i * page)));
    }
  }

  int pageEnd(int from) {
    return Math.min(units, from + page);
  }

  void writeAdd(RespWriter out, int from, int to) {
    boolean paired = shape == Shape.HASH || shape == Shape.ZSET;
    out.array(2 + (to - from) * (paired ? 2L : 1L)).bulk(shape.add).bulk(name);
    for (int i = from; i < to; i++) {
      writeElement(paired ? out.bulk(i) : out, i);
    }
  }

  /** Removes units from {@code key}; those before {@code from} must be gone if it is a list. */
  void writeRemove(RespWriter out, String key, int from, int to) {
    switch (shape) {
      case STRING -> out.command(shape.remove, key);
      case LIST -> out.command(shape.remove, key, to - from, -1);
      default -> writeForMembers(out, shape.remove, key, from, to);
    }
  }

  void writeWholeRead(RespWriter out) {
    switch (shape) {
      case STRING -> out.command("GET", name);
      case HASH -> out.command("HGETALL", name);
      case LIST -> out.command("LRANGE", name, 0, -1);
      case SET -> out.command("SMEMBERS", name);
      case ZSET -> out.command("ZRANGE", name, 0, -1);
    }
  }

  /** Whether every lasting unit is there. Anything wrong or doubled is {@link Replies.Unfit}. */
  boolean isComplete(ReplyReader wholeRead) {
    if (shape == Shape.STRING) {
      return hasPart(wholeRead, 0, units);
    }
    BitSet seen = new BitSet();
    int count = Replies.elements(wholeRead) / (shape == Shape.HASH ? 2 : 1);
    for (int i = 0, previous = -1; i < count; i++) {
      int number = shape == Shape.HASH ? nextField(wholeRead) : number(wholeRead.next());
      Replies.require(
          (shape == Shape.HASH || shape == Shape.SET) ? !seen.get(number) : number > previous);
      seen.set(number);
      previous = number;
    }
    return hasAll(seen);
  }

  boolean hasAll(BitSet seen) {
    return seen.nextClearBit(0) >= units;
  }

  void writePartRead(RespWriter out, int from, int to) {
    switch (shape) {
      case STRING -> out.command("GETRANGE", name, from, to - 1);
      case HASH -> writeForMembers(out, "HMGET", name, from, to);
      case LIST -> out.command("LRANGE", name, from, to - 1);
      case SET -> writeForMembers(out, "SMISMEMBER", name, from, to);
      case ZSET -> out.command("ZRANGE", name, from, to - 1);
    }
  }

  /** Whether the reply has all of these units. Anything wrong is {@link Replies.Unfit}. */
  boolean hasPart(ReplyReader reply, int from, int to) {
    if (shape == Shape.STRING) {
      Replies.require(reply.isNull() || reply.type() == ReplyType.BULK);
      int end = reply.offset() + reply.length();
      boolean absent = reply.isNull() || reply.length() == 0;
      Replies.require(
          absent || Arrays.equals(reply.buffer(), reply.offset(), end, string, from, to));
      return !absent;
    }
    int count = Replies.elements(reply);
    Replies.require(count <= to - from);
    boolean present = count == to - from;
    for (int i = 0; i < count; i++) {
      reply.next();
      present &=
          shape == Shape.SET
              ? Replies.integer(reply) == 1
              : !reply.isNull() && number(reply) == from + i;
    }
    return present;
  }

  /** Marks the units in a page of a scan, standing on the array of them. */
  void collect(ReplyReader page, BitSet seen) {
    for (int left = Replies.elements(page) / (shape == Shape.SET ? 1 : 2); left > 0; left--) {
      int number = shape == Shape.HASH ? nextField(page) : number(page.next());
      Replies.require(shape != Shape.ZSET || Replies.stored(page.next(), -1) == number);
      seen.set(number);
    }
  }

  /** Whether a size has room for every lasting unit. One that is too big is unfit. */
  boolean isFull(long size) {
    Replies.require(size <= units + passingUnits);
    return size >= units;
  }

  long estimatedBytes() {
    return shape == Shape.STRING ? units : (units + passingUnits / 2) * (elementBytes + 80L);
  }

  private void writeForMembers(RespWriter out, String command, String key, int from, int to) {
    out.array(2L + to - from).bulk(command).bulk(key);
    for (int i = from; i < to; i++) {
      if (shape == Shape.HASH) {
        out.bulk(i);
      } else {
        writeElement(out, i);
      }
    }
  }

  private void writeElement(RespWriter out, int number) {
    int start = out.reserveBulk(elementBytes);
    values.write(out.buffer(), start, elementBytes, this.number, number);
  }

  private int nextField(ReplyReader reply) {
    long field = Replies.stored(reply.next(), -1);
    Replies.require(number(reply.next()) == field);
    return (int) field;
  }

  private int number(ReplyReader element) {
    Replies.require(
        element.length() == elementBytes
            && values.isWhole(element.buffer(), element.offset(), elementBytes, this.number));
    long number = Values.stamp(element.buffer(), element.offset());
    Replies.require(number >= 0 && number < units + passingUnits);
    return (int) number;
  }
}

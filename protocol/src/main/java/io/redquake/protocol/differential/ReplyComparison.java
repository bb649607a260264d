package io.redquake.protocol.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.Decimals;
import io.redquake.protocol.resp.ReplyType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares two servers' replies, allowing for what Redis leaves unordered, random or timed. */
public final class ReplyComparison {
  /** Generated lifetimes lie much further apart than this, and two servers' clocks much closer. */
  private static final long TIME_TOLERANCE_SECONDS = 300;

  private static final Pattern UNKNOWN =
      Pattern.compile("(?i)ERR unknown (sub)?command(?! called from script)|NOPERM");

  private ReplyComparison() {}

  /**
   * Takes each server's replies to the step's requests, in order. A command in a transaction is
   * judged by its own part of EXEC's reply.
   */
  public static List<Difference> compare(Step step, List<Reply> expected, List<Reply> actual) {
    List<Difference> differences = new ArrayList<>();
    List<Request> queued = new ArrayList<>();
    for (int i = 0; i < step.requests().size(); i++) {
      Request request = step.requests().get(i);
      List<Reply> expectedParts = expected.get(i).elements();
      List<Reply> actualParts = actual.get(i).elements();
      if (request.name().equals("EXEC")
          && !queued.isEmpty()
          && expectedParts.size() == queued.size()
          && actualParts.size() == queued.size()) {
        for (int part = 0; part < queued.size(); part++) {
          compare(queued.get(part), expectedParts.get(part), actualParts.get(part))
              .ifPresent(differences::add);
        }
      } else {
        compare(request, expected.get(i), actual.get(i)).ifPresent(differences::add);
      }
      if (request.name().equals("EXEC") || request.name().equals("DISCARD")) {
        queued.clear();
      } else if (expected.get(i).type() == ReplyType.STATUS
          && expected.get(i).text().equals("QUEUED")) {
        queued.add(request);
      }
    }
    return differences;
  }

  public static Optional<Difference> compare(Request request, Reply expected, Reply actual) {
    if (expected.equals(actual) || agree(request, expected, actual)) {
      return Optional.empty();
    }
    Difference.Kind kind = Difference.Kind.WRONG;
    if (isUnknownCommand(expected) != isUnknownCommand(actual)) {
      kind = Difference.Kind.UNSUPPORTED;
    } else if (expected.type() == ReplyType.ERROR && actual.type() == ReplyType.ERROR) {
      kind = Difference.Kind.ERROR_TEXT;
    }
    return Optional.of(new Difference(kind, request, expected, actual));
  }

  private static boolean isUnknownCommand(Reply reply) {
    return reply.type() == ReplyType.ERROR && UNKNOWN.matcher(reply.text()).lookingAt();
  }

  private static boolean agree(Request request, Reply expected, Reply actual) {
    if (expected.type() != actual.type() || expected.type() == ReplyType.ERROR) {
      return false;
    }
    return switch (request.name()) {
      case "HKEYS", "HVALS", "KEYS", "SDIFF", "SINTER", "SMEMBERS", "SUNION" ->
          sameInAnyOrder(expected, actual, 1);
      case "HGETALL" -> sameInAnyOrder(expected, actual, 2);
      case "SSCAN" -> sameScan(expected, actual, 1);
      case "HSCAN", "ZSCAN" -> sameScan(expected, actual, 2);
      case "HRANDFIELD", "SPOP", "SRANDMEMBER", "ZRANDMEMBER" -> sameShape(expected, actual);
      case "TTL", "EXPIRETIME" -> near(expected, actual, TIME_TOLERANCE_SECONDS);
      case "PTTL", "PEXPIRETIME" -> near(expected, actual, TIME_TOLERANCE_SECONDS * 1000);
      default -> false;
    };
  }

  private static boolean sameInAnyOrder(Reply expected, Reply actual, int groupSize) {
    return expected.type().isAggregate()
        && expected.type() == actual.type()
        && groups(expected.elements(), groupSize).equals(groups(actual.elements(), groupSize));
  }

  private static Map<List<Reply>, Integer> groups(List<Reply> elements, int groupSize) {
    Map<List<Reply>, Integer> counts = new HashMap<>();
    for (int i = 0; i < elements.size(); i += groupSize) {
      counts.merge(elements.subList(i, Math.min(elements.size(), i + groupSize)), 1, Integer::sum);
    }
    return counts;
  }

  /** A server may stop a scan anywhere, so only two finished ones can be compared. */
  private static boolean sameScan(Reply expected, Reply actual, int groupSize) {
    if (expected.elements().size() != 2 || actual.elements().size() != 2) {
      return false;
    }
    boolean finished =
        expected.elements().getFirst().text().equals("0")
            && actual.elements().getFirst().text().equals("0");
    return !finished
        || sameInAnyOrder(expected.elements().getLast(), actual.elements().getLast(), groupSize);
  }

  private static boolean sameShape(Reply expected, Reply actual) {
    List<Reply> left = expected.elements();
    List<Reply> right = actual.elements();
    return expected.type() == actual.type()
        && (expected.type() != ReplyType.NULL || expected.equals(actual))
        && left.size() == right.size()
        && IntStream.range(0, left.size()).allMatch(i -> sameShape(left.get(i), right.get(i)));
  }

  /** Negative replies are codes and not times. */
  private static boolean near(Reply expected, Reply actual, long tolerance) {
    long left = number(expected);
    long right = number(actual);
    return left >= 0 && right >= 0 && Math.abs(left - right) <= tolerance;
  }

  private static long number(Reply reply) {
    byte[] digits = reply.text().getBytes(ISO_8859_1);
    return Decimals.parse(digits, 0, digits.length, -1);
  }
}

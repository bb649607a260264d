package io.redquake.protocol.differential;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Draws the values of a template's placeholders: mostly ordinary ones, often an edge, sometimes one
 * that must be refused. No value asks a server for much memory, or for a lifetime that could end
 * during a run.
 */
final class Arguments {
  private record Pool(List<String> usual, List<String> edges) {}

  private static final String LONG_MAX = "9223372036854775807";
  private static final String LONG_MIN = "-9223372036854775808";
  private static final String NOT_INTEGERS = "|x|1.5|+1|01| 1|-0|9223372036854775808";
  private static final String NOT_FLOATS = "x|nan|1 |1e|--1|1,5|0x|1f|.";
  private static final String ODD_FLOATS =
      "inf|-inf|+inf|Infinity|-0|1e308|-1e308|1e-320|5e-324|1e400|1e-400|0x1.8p1|0X10|.5|5.|1E3"
          + "|9007199254740993|4611686018427387904|1e19|1e21|1e23|0.000001|0.0000001|123456789e12";
  private static final String ODD_STRINGS =
      "|-0|007|+5|1.5| 1|\u00ff\0\r\n|a b|*|\u00c3\u00a9|32768|-2147483649|"
          + String.join("|", LONG_MAX, LONG_MIN, "w".repeat(64), "x".repeat(65), "y".repeat(9000));
  private static final Map<String, Pool> POOLS =
      Map.ofEntries(
          pool("value", "a|b|c|ab|hello|0|1|2|-3|10|3.25", ODD_STRINGS),
          pool("member", "a|b|c|d|e|ab|1|2|3|10", ODD_STRINGS),
          pool("digits", "0|1|2|3|10|-7|300|70000|5000000000", LONG_MAX + "|" + LONG_MIN),
          pool("int", "0|1|-1|2|5|-100|127|128|255|4096", edges()),
          pool("index", "0|0|1|2|3|5|-1|-1|-2|-3|-5|100|-100", edges()),
          pool("count", "1|1|2|3|5|1000", "0|-1|-2|" + edges()),
          pool("sample", "0|1|2|3|1000|-1|-5", LONG_MAX + "|" + LONG_MIN + "|" + NOT_INTEGERS),
          pool("offset", "0|1|2|7|8|9|31|64|100|1000", "-1|99999999999|" + NOT_INTEGERS),
          pool("bit", "0|1", "2|-1|x"),
          pool("bittype", "u1|u4|u8|i8|i5|u16|i32|u63|i64", "u64|i65|i0|U8|x|"),
          pool("bitoffset", "0|1|7|13|64|#0|#1|#3", "-1|#-1|#|x|99999999999"),
          pool("score", "0|1|2|3|-1|1.5|0.1|10", ODD_FLOATS + "|| 1|" + NOT_FLOATS),
          pool("float", "1|-1|0.1|0.2|2.5|1e3|-1.1|1e-5", ODD_FLOATS + "|| 1|" + NOT_FLOATS),
          pool("bound", "-inf|+inf|0|1|2|(1|(2|3|(0|10", ODD_FLOATS + "|(|| 1|(inf|" + NOT_FLOATS),
          pool("lexbound", "-|+|[a|(a|[c|(c|[ab|(2|[z", "|[|(|a|+a|-a|[\u00ff"),
          pool("glob", "*|a*|?|[a-c]|*1*|[^a]*|m1??", "|\\|[|[a-|\\a|*\u00ff*|[]"),
          pool("seconds", "100000|200000", "0|-1|" + LONG_MAX + "|" + NOT_INTEGERS),
          pool("millis", "300000000|400000000", "0|-1|" + LONG_MAX + "|" + NOT_INTEGERS),
          pool("unixseconds", "4102444800|4200000000|1", "0|-1|" + LONG_MAX + "|x"),
          pool("unixmillis", "4102444800000|4300000000123|1", "0|-1|" + LONG_MIN + "|x"),
          pool("timeout", "0|1|0.5", "-1|x||1e100|nan|inf"));

  private static final List<String> TYPED_KEYS = List.of("string", "hash", "list", "set", "zset");
  private static final int KEYS_PER_TYPE = 3;
  private static final int MANY_MEMBERS = 700;

  private final SplittableRandom random;
  private final String keyPrefix;
  private String lastKey;

  Arguments(SplittableRandom random, String keyPrefix) {
    this.random = random;
    this.keyPrefix = keyPrefix;
    lastKey = key("string", 0);
  }

  private static String edges() {
    return String.join("|", LONG_MAX, LONG_MIN, "2147483648", "-4294967296", NOT_INTEGERS);
  }

  private static Map.Entry<String, Pool> pool(String name, String usual, String edges) {
    return Map.entry(
        name, new Pool(List.of(usual.split("\\|", -1)), List.of(edges.split("\\|", -1))));
  }

  /** Every key that a sequence can write. */
  List<String> allKeys() {
    List<String> keys = new ArrayList<>();
    for (int number = 0; number < KEYS_PER_TYPE; number++) {
      for (String type : TYPED_KEYS) {
        keys.add(key(type, number));
      }
      keys.add(key("lex", number));
    }
    keys.add(key("scratch", 0));
    return keys;
  }

  /** With {@code bulk}, members come from a range wide enough to outgrow the compact encodings. */
  String draw(String placeholder, boolean bulk) {
    return switch (placeholder) {
      case "same" -> lastKey;
      case "scratch" -> remember(key("scratch", 0));
      case "lex" -> remember(key("lex", random.nextInt(KEYS_PER_TYPE)));
      case "key" -> remember(anyKey());
      case "string", "hash", "list", "set", "zset" ->
          remember(oneIn(20) ? anyKey() : key(placeholder, random.nextInt(KEYS_PER_TYPE)));
      case "bystring" -> keyPrefix + "string*";
      case "byfield" -> keyPrefix + "hash*->" + pick(List.of("a", "1", ""));
      case "script" -> pick(Scripts.ALL);
      case "member" -> bulk || oneIn(10) ? "m" + random.nextInt(MANY_MEMBERS) : pooled("member");
      case "digits" -> bulk ? "" + random.nextInt(MANY_MEMBERS) : pooled("digits");
      case "value" -> bulk ? "v".repeat(random.nextInt(60)) : pooled("value");
      case "score" -> bulk || oneIn(8) ? Double.toString(anyDouble()) : pooled("score");
      default -> pooled(placeholder);
    };
  }

  private double anyDouble() {
    return switch (random.nextInt(3)) {
      case 0 -> random.nextInt(-5, 20);
      case 1 -> random.nextDouble(-10, 10);
      default -> Math.scalb(random.nextDouble(), random.nextInt(-1000, 1000));
    };
  }

  private String pooled(String placeholder) {
    Pool pool = requireNonNull(POOLS.get(placeholder), placeholder);
    return pick(oneIn(7) ? pool.edges() : pool.usual());
  }

  private String anyKey() {
    return key(pick(TYPED_KEYS), random.nextInt(KEYS_PER_TYPE));
  }

  private String key(String type, int number) {
    return keyPrefix + type + number;
  }

  private String remember(String key) {
    lastKey = key;
    return key;
  }

  private boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  private String pick(List<String> values) {
    return values.get(random.nextInt(values.size()));
  }
}

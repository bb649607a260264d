package io.redquake.server.script.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.server.number.Doubles;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One call of {@code cjson.decode}, with its leniency about numbers and its error messages. */
final class JsonDecoder {
  /** What C's strtod takes. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?i)[-+]?(0x[0-9a-f]++(\\.[0-9a-f]*+)?(p[-+]?[0-9]++)?|inf(inity)?|nan|([0-9]++\\.?[0-9]*+|\\.[0-9]++)(e[-+]?[0-9]++)?)");

  private static final Pattern NOT_JSON = Pattern.compile("(?i)\\+|-?(0[x0-9]|inf|nan)");

  /** Named as the error messages name them. The last four leave their value on the stack. */
  private enum Token {
    T_OBJ_BEGIN,
    T_OBJ_END,
    T_ARR_BEGIN,
    T_ARR_END,
    T_COLON,
    T_COMMA,
    T_END,
    T_ERROR,
    T_STRING,
    T_NUMBER,
    T_BOOLEAN,
    T_NULL
  }

  private final LuaStack lua;
  private final long settings;
  private final String text;
  private final Matcher numbers;
  private final Output string;
  private int at;
  private int tokenStart;
  private String problem = "";

  JsonDecoder(LuaStack lua, long settings) {
    this.lua = lua;
    this.settings = settings;
    this.text = new String(lua.checkBytes(1), ISO_8859_1);
    this.numbers = NUMBER.matcher(text);
    this.string = new Output(lua);
  }

  int decode() {
    if (text.length() >= 2 && (charAt(0) == 0 || charAt(1) == 0)) {
      throw LuaError.of("JSON parser does not support UTF-16 or UTF-32");
    }
    value(next(), 1);
    expect(next(), Token.T_END, "the end");
    return 1;
  }

  private void value(Token token, int depth) {
    switch (token) {
      case T_STRING, T_NUMBER, T_BOOLEAN, T_NULL -> {}
      case T_OBJ_BEGIN -> object(depth);
      case T_ARR_BEGIN -> array(depth);
      default -> throw unexpected(token, "value");
    }
  }

  private void object(int depth) {
    Token token = open(depth);
    for (boolean more = token != Token.T_OBJ_END; more; token = more ? next() : token) {
      expect(token, Token.T_STRING, "object key string");
      expect(next(), Token.T_COLON, "colon");
      value(next(), depth + 1);
      lua.addEntry(-3);
      more = continues(Token.T_OBJ_END, "comma or object end");
    }
  }

  private void array(int depth) {
    Token token = open(depth);
    int position = 1;
    for (boolean more = token != Token.T_ARR_END; more; token = more ? next() : token) {
      value(token, depth + 1);
      lua.setElement(-2, position++);
      more = continues(Token.T_ARR_END, "comma or array end");
    }
  }

  /** Pushes a table and returns the first token inside it. */
  private Token open(int depth) {
    if (depth > JsonOption.DECODE_MAX_DEPTH.in(settings) || !lua.hasRoomFor(4)) {
      throw LuaError.of("Found too many nested data structures (" + depth + ") at character " + at);
    }
    lua.pushTable(0, 0);
    return next();
  }

  private boolean continues(Token closing, String expected) {
    Token token = next();
    if (token == closing) {
      return false;
    }
    expect(token, Token.T_COMMA, expected);
    return true;
  }

  private Token next() {
    while (charAt(at) == ' ' || charAt(at) == '\n' || charAt(at) == '\t' || charAt(at) == '\r') {
      at++;
    }
    tokenStart = at;
    return switch (charAt(at++)) {
      case '{' -> Token.T_OBJ_BEGIN;
      case '}' -> Token.T_OBJ_END;
      case '[' -> Token.T_ARR_BEGIN;
      case ']' -> Token.T_ARR_END;
      case ':' -> Token.T_COLON;
      case ',' -> Token.T_COMMA;
      case 0 -> Token.T_END;
      case '"' -> string();
      default -> word();
    };
  }

  private Token word() {
    at = tokenStart;
    if (skips("true") || skips("false")) {
      lua.push(charAt(tokenStart) == 't');
      return Token.T_BOOLEAN;
    }
    if (skips("null")) {
      lua.pushPointer(0);
      return Token.T_NULL;
    }
    char first = charAt(at);
    boolean startsAsNumber = first == '-' || (first >= '0' && first <= '9');
    boolean allowed =
        JsonOption.DECODE_INVALID_NUMBERS.in(settings) == 1
            ? first != '.'
            : !NOT_JSON.matcher(text).region(at, text.length()).lookingAt() && startsAsNumber;
    if (!allowed || !numbers.region(at, text.length()).lookingAt()) {
      return error(
          startsAsNumber || (allowed && first == '+') ? "invalid number" : "invalid token");
    }
    at = numbers.end();
    byte[] number = numbers.group().getBytes(ISO_8859_1);
    lua.push(Doubles.parseLeniently(number, 0, number.length));
    return Token.T_NUMBER;
  }

  private boolean skips(String word) {
    boolean found = text.startsWith(word, at);
    at += found ? word.length() : 0;
    return found;
  }

  private Token string() {
    for (char c = charAt(at); c != '"'; c = charAt(at)) {
      if (c == 0) {
        return error("unexpected end of string");
      } else if (c != '\\') {
        string.add(c);
        at++;
      } else if (charAt(at + 1) == 'u') {
        if (!unicodeEscape()) {
          return error("invalid unicode escape code");
        }
      } else {
        int escape = JsonEncoder.ESCAPE_LETTERS.indexOf(charAt(at + 1));
        if (escape < 0) {
          return error("invalid escape code");
        }
        string.add(JsonEncoder.ESCAPED.charAt(escape));
        at += 2;
      }
    }
    at++;
    string.push();
    return Token.T_STRING;
  }

  private boolean unicodeEscape() {
    int unit = escapedUnit(at);
    boolean pair = unit >= 0 && Character.isSurrogate((char) unit);
    int low = pair ? escapedUnit(at + 6) : 0;
    if (unit < 0 || (pair && !Character.isSurrogatePair((char) unit, (char) low))) {
      return false;
    }
    int codePoint = pair ? Character.toCodePoint((char) unit, (char) low) : unit;
    byte[] encoded = Character.toString(codePoint).getBytes(UTF_8);
    string.add(encoded, encoded.length);
    at += pair ? 12 : 6;
    return true;
  }

  private int escapedUnit(int start) {
    boolean valid = text.startsWith("\\u", start);
    for (int i = start + 2; i < start + 6; i++) {
      valid &= HexFormat.isHexDigit(charAt(i));
    }
    return valid ? HexFormat.fromHexDigits(text, start + 2, start + 6) : -1;
  }

  private char charAt(int index) {
    return index < text.length() ? text.charAt(index) : 0;
  }

  private Token error(String found) {
    problem = found;
    tokenStart = at;
    return Token.T_ERROR;
  }

  private void expect(Token token, Token wanted, String description) {
    if (token != wanted) {
      throw unexpected(token, description);
    }
  }

  private LuaError unexpected(Token token, String expected) {
    String found = token == Token.T_ERROR ? problem : token.name();
    return LuaError.of(
        "Expected " + expected + " but found " + found + " at character " + (tokenStart + 1));
  }
}

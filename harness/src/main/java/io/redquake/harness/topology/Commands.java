package io.redquake.harness.topology;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/**
 * A reusable index of some encoded commands: where each begins, what it means for routing, and its
 * first key. A key that is looked for in the wrong place costs only a redirect.
 */
public final class Commands {
  public static final int NO_SLOT = -1;

  /** What routing must know of a command, and the place of its first key; 0 if it has none. */
  public enum Role {
    KEYED(1),
    SECOND_KEYED(2),
    THIRD_KEYED(3),
    /** Its second argument counts its keys, which may be none. */
    SCRIPT_CALL(3),
    /** Its keys follow the word STREAMS. */
    STREAM_READ(0),
    KEYLESS(0),
    /** Must reach every primary. */
    EVERYWHERE(0),
    WATCH(1),
    UNWATCH(0),
    MULTI(0),
    EXEC(0),
    DISCARD(0),
    WAIT(0);

    private final int firstKey;

    Role(int firstKey) {
      this.firstKey = firstKey;
    }
  }

  private static final long STREAMS = hash("STREAMS".getBytes(US_ASCII), 0, "STREAMS".length());
  private static final int TABLE_SIZE = 256;
  private static final long[] NAMES = new long[TABLE_SIZE];
  private static final Role[] ROLES = new Role[TABLE_SIZE];

  static {
    Arrays.fill(ROLES, Role.KEYED);
    define(Role.SECOND_KEYED, "OBJECT MEMORY XINFO XGROUP BITOP ZUNION ZINTER ZDIFF LMPOP ZMPOP");
    define(Role.SECOND_KEYED, "SINTERCARD ZINTERCARD");
    define(Role.THIRD_KEYED, "BLMPOP BZMPOP");
    define(Role.SCRIPT_CALL, "EVAL EVALSHA EVAL_RO EVALSHA_RO FCALL FCALL_RO");
    define(Role.STREAM_READ, "XREAD XREADGROUP");
    define(Role.KEYLESS, "PING ECHO TIME INFO COMMAND CLIENT CONFIG SLOWLOG LATENCY DEBUG SCAN");
    define(Role.KEYLESS, "KEYS DBSIZE RANDOMKEY PUBLISH SELECT CLUSTER ROLE");
    define(Role.EVERYWHERE, "SCRIPT FUNCTION FLUSHALL FLUSHDB");
    define(Role.WAIT, "WAIT WAITAOF");
    for (Role role : new Role[] {Role.WATCH, Role.UNWATCH, Role.MULTI, Role.EXEC, Role.DISCARD}) {
      define(role, role.name());
    }
  }

  private byte[] bytes = {};
  private int count;
  private int[] starts = new int[4];
  private int[] keyStarts = new int[4];
  private int[] keyLengths = new int[4];
  private int[] firstKeys = new int[4];
  private Role[] roles = new Role[4];
  private int at;

  /** Indexes whole, well-formed commands, such as an actor writes. They must stay as they are. */
  public void scan(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    count = 0;
    at = from;
    while (at < to) {
      if (count + 1 == starts.length) {
        starts = Arrays.copyOf(starts, 2 * starts.length);
        keyStarts = Arrays.copyOf(keyStarts, starts.length);
        keyLengths = Arrays.copyOf(keyLengths, starts.length);
        firstKeys = Arrays.copyOf(firstKeys, starts.length);
        roles = Arrays.copyOf(roles, starts.length);
      }
      starts[count] = at;
      scanCommand();
      count++;
    }
    starts[count] = to;
  }

  public int count() {
    return count;
  }

  /** Where a command begins; for {@link #count()}, where the last one ends. */
  public int start(int command) {
    return starts[command];
  }

  public Role role(int command) {
    return roles[command];
  }

  /** The place of its first key among its words; 0 if it has none. */
  public int firstKey(int command) {
    return firstKeys[command];
  }

  public int slot(int command) {
    return firstKeys[command] == 0
        ? NO_SLOT
        : Slots.of(bytes, keyStarts[command], keyLengths[command]);
  }

  /** The slot of the first key of all, or {@link #NO_SLOT}. */
  public int firstSlot() {
    for (int command = 0; command < count; command++) {
      if (firstKeys[command] != 0) {
        return slot(command);
      }
    }
    return NO_SLOT;
  }

  /** The command after the one at {@code first}, or after the whole transaction that it opens. */
  public int unitEnd(int first) {
    int last = first;
    while (roles[first] == Role.MULTI
        && last + 1 < count
        && roles[last] != Role.EXEC
        && roles[last] != Role.DISCARD) {
      last++;
    }
    return last + 1;
  }

  public boolean leavesTransactionOpen() {
    boolean open = false;
    for (int command = 0; command < count; command++) {
      open =
          switch (roles[command]) {
            case WATCH, MULTI -> true;
            case UNWATCH, EXEC, DISCARD -> false;
            default -> open;
          };
    }
    return open;
  }

  private void scanCommand() {
    int words = header();
    int nameLength = header();
    Role role = ROLES[place(hash(bytes, at, nameLength))];
    at += nameLength + 2;
    int keyAt = role.firstKey;
    for (int word = 1; word < words; word++) {
      int length = header();
      if (word == keyAt) {
        keyStarts[count] = at;
        keyLengths[count] = length;
      } else if (word == 2 && role == Role.SCRIPT_CALL && bytes[at] == '0') {
        keyAt = 0;
      } else if (keyAt == 0 && role == Role.STREAM_READ && hash(bytes, at, length) == STREAMS) {
        keyAt = word + 1;
      }
      at += length + 2;
    }
    firstKeys[count] = keyAt < words ? keyAt : 0;
    roles[count] = role;
  }

  private int header() {
    int number = 0;
    int digit = at + 1;
    for (; bytes[digit] != '\r'; digit++) {
      number = 10 * number + bytes[digit] - '0';
    }
    at = digit + 2;
    return number;
  }

  /** The same for any letter case. */
  private static long hash(byte[] bytes, int offset, int length) {
    long hash = length;
    for (int i = offset; i < offset + length; i++) {
      hash = hash * 131 + (bytes[i] | 0x20);
    }
    return hash;
  }

  /** Where the name is in the table, or else the free place at which it would be. */
  private static int place(long hash) {
    int place = (int) ((hash * 0x9E3779B97F4A7C15L) >>> 56);
    while (NAMES[place] != 0 && NAMES[place] != hash) {
      place = (place + 1) % TABLE_SIZE;
    }
    return place;
  }

  private static void define(Role role, String names) {
    for (String name : names.split(" ", -1)) {
      long hash = hash(name.getBytes(US_ASCII), 0, name.length());
      int place = place(hash);
      NAMES[place] = hash;
      ROLES[place] = role;
    }
  }
}

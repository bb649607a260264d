package io.redquake.server.dispatch;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.base.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every command of a server, found by name in any case without allocating. */
public final class CommandTable {
  /** Adds the commands of one group, as COMMAND DOCS names them: "hash", "sorted-set". */
  public final class Family {
    private final String family;

    private Family(String family) {
      this.family = family;
    }

    /** See {@link Command#arity()} and {@link Flags}. */
    public Command add(String name, int arity, int flags, Command.Handler handler) {
      Command command = new Command(name, family, arity, flags, handler);
      if (byName.containsKey(name)) {
        throw new IllegalStateException("The command " + name + " is declared twice");
      }
      put(name, command);
      return command;
    }

    /** A command that only has subcommands, HELP among them. */
    public Command container(String name) {
      return container(name, -2, 0, call -> {});
    }

    /** A command with subcommands, whose handler runs when none is given. */
    public Command container(String name, int arity, int flags, Command.Handler handler) {
      Command container = add(name, arity, flags, handler);
      container
          .sub("help", 2, Flags.LOADING | Flags.STALE, container::replyWithHelp)
          .help("", "List the subcommands.");
      return container;
    }
  }

  private static final int SLOTS = 1024;
  private static final int MAX_NAME_LENGTH = 128;

  private final Map<String, Command> byName = new TreeMap<>();
  private final byte[][] names = new byte[SLOTS][];

  /** The {@link #headOf} a name of up to eight letters, which tells it from all others; or 0. */
  private final long[] shortNames = new long[SLOTS];

  private final @Nullable Command[] commands = new Command[SLOTS];

  public Family family(String name) {
    return new Family(name);
  }

  /** As {@code rename-command} does; an empty name removes the command. */
  public boolean rename(String name, String newName) {
    String from = name.toLowerCase(Locale.ROOT);
    String to = newName.toLowerCase(Locale.ROOT);
    Command command = byName.containsKey(to) ? null : byName.remove(from);
    if (command == null) {
      return false;
    }
    byte[] bytes = Slice.of(from).bytes();
    commands[slotOf(bytes, 0, bytes.length)] = null;
    if (!to.isEmpty()) {
      put(to, command);
    }
    return true;
  }

  private void put(String name, Command command) {
    byte[] bytes = Slice.of(name).bytes();
    int slot = slotOf(bytes, 0, bytes.length);
    names[slot] = bytes;
    boolean letters = name.chars().allMatch(letter -> letter >= 'a' && letter <= 'z');
    shortNames[slot] = letters && bytes.length <= Long.BYTES ? headOf(bytes, 0, bytes.length) : 0;
    commands[slot] = command;
    byName.put(name, command);
  }

  /** The command or subcommand that these words name, whatever their number. */
  public @Nullable Command find(Arguments words) {
    Command command = find(words.buffer(), words.offset(0), words.length(0));
    if (command == null || !command.hasSubcommands() || words.count() == 1) {
      return command;
    }
    return words.length(1) > MAX_NAME_LENGTH ? null : command.subcommand(words.text(1));
  }

  /** By its full name, such as {@code config|get}. */
  public @Nullable Command find(String fullName) {
    int bar = fullName.indexOf('|');
    Command command =
        byName.get(
            fullName.substring(0, bar < 0 ? fullName.length() : bar).toLowerCase(Locale.ROOT));
    return command == null || bar < 0 ? command : command.subcommand(fullName.substring(bar + 1));
  }

  private @Nullable Command find(byte[] name, int offset, int length) {
    return length > MAX_NAME_LENGTH ? null : commands[slotOf(name, offset, length)];
  }

  private int slotOf(byte[] name, int offset, int length) {
    long head = headOf(name, offset, length);
    int slot = (int) (((head + length) * 0x9E3779B97F4A7C15L) >>> 40) & (SLOTS - 1);
    while (names[slot] != null && !isAt(slot, head, name, offset, length)) {
      slot = (slot + 1) & (SLOTS - 1);
    }
    return slot;
  }

  private boolean isAt(int slot, long head, byte[] name, int offset, int length) {
    return shortNames[slot] != 0
        ? shortNames[slot] == head && length <= Long.BYTES
        : matches(names[slot], name, offset, length);
  }

  /** The first eight bytes, each with the bit that makes a letter lower case, and then zeros. */
  private static long headOf(byte[] name, int offset, int length) {
    long word = 0;
    if (offset <= name.length - Long.BYTES) {
      word = Words.getLong(name, offset);
    } else {
      for (int i = 0; i < length; i++) {
        word |= (name[offset + i] & 0xffL) << (Byte.SIZE * i);
      }
    }
    long mask = length >= Long.BYTES ? -1 : (1L << (Byte.SIZE * length)) - 1;
    return (word | 0x2020202020202020L) & mask;
  }

  private static boolean matches(byte[] known, byte[] name, int offset, int length) {
    if (known.length != length) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      if (known[i] != Slice.toLowerCase(name[offset + i])) {
        return false;
      }
    }
    return true;
  }

  /** In order of name, without subcommands. */
  public Collection<Command> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  public List<Command> allWithSubcommands() {
    List<Command> all = new ArrayList<>();
    for (Command command : byName.values()) {
      all.add(command);
      all.addAll(command.subcommands());
    }
    return all;
  }

  /** The error for words that {@link #find} does not know. */
  String unknown(Arguments words) {
    if (find(words.buffer(), words.offset(0), words.length(0)) != null) {
      return "ERR unknown subcommand '%s'. Try %s HELP."
          .formatted(excerpt(words, 1, MAX_NAME_LENGTH), words.text(0).toUpperCase(Locale.ROOT));
    }
    StringBuilder shown = new StringBuilder();
    for (int i = 1; i < words.count() && shown.length() < MAX_NAME_LENGTH; i++) {
      String word = excerpt(words, i, MAX_NAME_LENGTH - shown.length());
      shown.append('\'').append(word).append("' ");
    }
    return "ERR unknown command '%s', with args beginning with: %s"
        .formatted(excerpt(words, 0, MAX_NAME_LENGTH), shown);
  }

  static CommandException wrongArity(Command command) {
    return new CommandException(
        "ERR wrong number of arguments for '" + command.name() + "' command");
  }

  /** As C prints it: up to a zero byte. */
  static String excerpt(Arguments words, int index, int limit) {
    String text =
        Slice.of(words.buffer(), words.offset(index), Math.min(words.length(index), limit))
            .toString();
    return text.indexOf(0) < 0 ? text : text.substring(0, text.indexOf(0));
  }
}

package io.redquake.server.dispatch;

import java.util.Arrays;

/** The commands that a client has queued since MULTI. */
public final class Transaction {
  private static final int KEPT_COMMANDS = 8;

  private final ArgumentsBuilder words = new ArgumentsBuilder();
  private Command[] commands = new Command[KEPT_COMMANDS];
  private int[] firstWords = new int[KEPT_COMMANDS + 1];
  private int size;
  private int flags;
  private int missingFlags;
  private boolean doomed;

  void add(Command command, Arguments arguments) {
    if (size == commands.length) {
      firstWords = Arrays.copyOf(firstWords, 2 * size + 1);
      commands = Arrays.copyOf(commands, 2 * size);
    }
    words.addAll(arguments);
    commands[size++] = command;
    firstWords[size] = words.count();
    flags |= command.flags();
    missingFlags |= ~command.flags();
  }

  /** Puts the queued command's arguments into {@code call}. */
  Command load(int index, Call call) {
    words.view(call, firstWords[index], firstWords[index + 1] - firstWords[index]);
    return commands[index];
  }

  void clear() {
    if (commands.length > 128 * KEPT_COMMANDS) {
      commands = new Command[KEPT_COMMANDS];
      firstWords = new int[KEPT_COMMANDS + 1];
    }
    words.clear();
    size = 0;
    flags = 0;
    missingFlags = 0;
    doomed = false;
  }

  void doom() {
    doomed = true;
  }

  /** Whether a command could not be queued. */
  public boolean isDoomed() {
    return doomed;
  }

  public int size() {
    return size;
  }

  /** Whether every queued command has the flag. */
  boolean allHave(int flag) {
    return (missingFlags & flag) == 0;
  }

  /** The flags of all queued commands together. */
  public int flags() {
    return flags;
  }

  public long heapBytes() {
    return words.heapBytes() + 8L * size;
  }
}

package io.redquake.server.dispatch;

import io.redquake.protocol.resp.Decimals;
import io.redquake.server.base.Slice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of the {@link CommandTable}. The methods that return it describe it further. */
public final class Command {
  /** Replies through the call, or throws a {@code CommandException} before changing anything. */
  public interface Handler {
    void handle(Call call);
  }

  /** The indexes of a command's keys, or none if the arguments make no sense. */
  public interface KeyFinder {
    int[] find(Arguments arguments);
  }

  Handler handler;
  final CommandStats stats = new CommandStats();
  private final String name;
  private final String family;
  private final int arity;
  private final Map<String, Command> subcommands = new LinkedHashMap<>();
  private final boolean isSubcommand;
  private int flags;
  private int firstKey;
  private int lastKey;
  private int keyStep;
  private int keyCountIndex;
  private @Nullable KeyFinder keyFinder;
  private String syntax = "";
  private String summary = "";

  Command(String name, String family, int arity, int flags, Handler handler) {
    this.name = name;
    this.family = family;
    this.arity = arity;
    isSubcommand = name.contains("|");
    this.flags = flags;
    this.handler = handler;
  }

  /** The first argument is the only key. */
  public Command key() {
    return keys(1, 1, 1);
  }

  /** A negative {@code last} counts from the end. */
  public Command keys(int first, int last, int step) {
    firstKey = first;
    lastKey = last;
    keyStep = step;
    return this;
  }

  /** The argument at {@code countIndex} says how many keys follow it, after any fixed ones. */
  public Command countedKeys(int countIndex) {
    keyCountIndex = countIndex;
    return movableKeys(arguments -> {
      Slice word = arguments.arg(countIndex);
      long count = Decimals.parse(word.bytes(), word.offset(), word.length(), -1);
      if (count < 0 || count >= arguments.count() - countIndex) {
        return new int[0];
      }
      IntStream counted = IntStream.rangeClosed(countIndex + 1, countIndex + (int) count);
      return IntStream.concat(fixedKeys(arguments), counted).toArray();
    });
  }

  public Command movableKeys(KeyFinder finder) {
    keyFinder = finder;
    flags |= Flags.MOVABLE_KEYS;
    return this;
  }

  /** Puts something around the handler. Planted bugs come in here, and nowhere else. */
  public void wrapHandler(UnaryOperator<Handler> wrapper) {
    handler = wrapper.apply(handler);
  }

  /** Adds a subcommand and returns it. Its arity counts both names. */
  public Command sub(String subname, int subarity, int subflags, Handler subhandler) {
    Command subcommand = new Command(name + "|" + subname, family, subarity, subflags, subhandler);
    subcommands.put(subname, subcommand);
    return subcommand;
  }

  /** What HELP says of a subcommand: its arguments, and a sentence. */
  public Command help(String arguments, String sentence) {
    syntax = arguments;
    summary = sentence;
    return this;
  }

  /** In lower case; a subcommand's is {@code config|get}. */
  public String name() {
    return name;
  }

  public String family() {
    return family;
  }

  /** The number of words with the name; if negative, the least number. */
  public int arity() {
    return arity;
  }

  public boolean accepts(int words) {
    return accepts(arity, words);
  }

  public static boolean accepts(int arity, int words) {
    return arity > 0 ? words == arity : words >= -arity;
  }

  public int flags() {
    return flags;
  }

  /** Whether it has any of these flags. */
  public boolean has(int anyOf) {
    return (flags & anyOf) != 0;
  }

  public List<String> flagNames() {
    return IntStream.range(0, Flags.NAMES.size())
        .filter(bit -> has(1 << bit))
        .mapToObj(Flags.NAMES::get)
        .toList();
  }

  public int firstKey() {
    return firstKey;
  }

  public int lastKey() {
    return lastKey;
  }

  /** The argument that counts the keys after it, or 0. */
  public int keyCountIndex() {
    return keyCountIndex;
  }

  public int keyStep() {
    return keyStep;
  }

  public int[] keyIndexes(Arguments arguments) {
    return keyFinder != null ? keyFinder.find(arguments) : fixedKeys(arguments).toArray();
  }

  private IntStream fixedKeys(Arguments arguments) {
    int last = lastKey < 0 ? arguments.count() + lastKey : Math.min(lastKey, arguments.count() - 1);
    return IntStream.iterate(firstKey, index -> index > 0 && index <= last, i -> i + keyStep);
  }

  public boolean isSubcommand() {
    return isSubcommand;
  }

  public boolean hasSubcommands() {
    return !subcommands.isEmpty();
  }

  public Collection<Command> subcommands() {
    return subcommands.values();
  }

  public @Nullable Command subcommand(String subname) {
    return subcommands.get(subname.toLowerCase(Locale.ROOT));
  }

  public CommandStats stats() {
    return stats;
  }

  public String summary() {
    return summary;
  }

  void replyWithHelp(Call call) {
    List<String> lines = new ArrayList<>();
    lines.add(
        name.toUpperCase(Locale.ROOT)
            + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
    subcommands.forEach((subname, subcommand) -> {
      lines.add((subname.toUpperCase(Locale.ROOT) + " " + subcommand.syntax).strip());
      if (!subcommand.summary.isEmpty()) {
        lines.add("    " + subcommand.summary);
      }
    });
    call.reply().array(lines.size());
    lines.forEach(call.reply()::status);
  }
}

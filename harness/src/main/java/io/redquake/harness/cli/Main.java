package io.redquake.harness.cli;

import io.redquake.harness.run.Interrupt;
import io.redquake.harness.run.PlanFacts;
import io.redquake.harness.run.Runner;
import io.redquake.harness.target.Secrets;
import io.redquake.reports.verdict.Verdict;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.settings.UsageException;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. */
@Command(
    name = "redquake",
    description = "Load, faults and correctness checks for Redis and its look-alikes.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    versionProvider = Main.Version.class,
    footer = {
      "",
      "Exit status: 0 pass, 1 failed, 2 bad usage, 3 incorrect, 4 inconclusive, 5 error."
    })
public final class Main {
  public static final int BAD_USAGE = 2;

  private static final List<Class<?>> SUBCOMMANDS =
      List.of(
          RunCommand.class,
          CompareCommand.class,
          CapacityCommand.class,
          DiffCommand.class,
          ReportCommand.class,
          MergeCommand.class,
          BigKeysCommand.class,
          CleanupCommand.class,
          ServerCommand.class,
          ProxyCommand.class,
          ListCommand.class,
          ShowCommand.class,
          ValidateCommand.class,
          SchemaCommand.class,
          AutoComplete.GenerateCompletion.class);

  private final Supplier<Interrupt> interrupts;
  private final boolean terminal;

  private Main(Supplier<Interrupt> interrupts, boolean terminal) {
    this.interrupts = interrupts;
    this.terminal = terminal;
  }

  @SuppressWarnings("SystemConsoleNull") // since JDK 25 it is null again without a terminal
  public static void main(String[] arguments) {
    // Numbers in reports and messages are the same wherever the run is made.
    Locale.setDefault(Locale.ROOT);
    // Or picocli opens every jar in search of Groovy.
    System.setProperty("picocli.disable.closures", "true");
    Console console = System.console();
    boolean terminal =
        console != null && console.isTerminal() && !"dumb".equals(System.getenv("TERM"));
    PrintWriter out = new PrintWriter(System.out, true, System.out.charset());
    PrintWriter err = new PrintWriter(System.err, true, System.err.charset());
    int status = new Main(Interrupt::bySignals, terminal).execute(out, err, arguments);
    // System.exit first searches every jar for a logger, so it is called only if it is needed.
    if (status != 0 || anotherThreadKeepsTheJvm()) {
      System.exit(status);
    }
  }

  /** Runs a command within another program, whose signals it leaves alone. */
  public static int execute(
      PrintWriter out, PrintWriter err, Interrupt interrupt, String... arguments) {
    return new Main(() -> interrupt, false).execute(out, err, arguments);
  }

  /** The JVM's own status for an uncaught error is 1, which here means a missed threshold. */
  private int execute(PrintWriter out, PrintWriter err, String[] arguments) {
    try {
      return commandLine(arguments).setOut(out).setErr(err).execute(arguments);
    } catch (RuntimeException | Error e) {
      return failed(e, err);
    }
  }

  /** From this call on, Ctrl-C is the command's to act on. Call it once. */
  Interrupt interrupt() {
    return interrupts.get();
  }

  boolean isTerminal() {
    return terminal;
  }

  private static boolean anotherThreadKeepsTheJvm() {
    return Thread.getAllStackTraces().keySet().stream().filter(one -> !one.isDaemon()).count() > 1;
  }

  /** Reading a command's options takes time, so only the named one is read where that will do. */
  private static List<Class<?>> subcommandsFor(String[] arguments) {
    for (Class<?> command : SUBCOMMANDS) {
      if (arguments.length > 0
          && Subcommand.class.isAssignableFrom(command)
          && command.getAnnotation(Command.class).name().equals(arguments[0])) {
        return List.of(command);
      }
    }
    return SUBCOMMANDS;
  }

  private CommandLine commandLine(String[] arguments) {
    CommandLine root = new CommandLine(this);
    subcommandsFor(arguments).forEach(root::addSubcommand);
    return root.setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((e, _) -> badArguments(e))
        .setExecutionExceptionHandler((e, command, _) -> failed(e, command.getErr()));
  }

  private static int badArguments(ParameterException e) {
    CommandLine command = e.getCommandLine();
    PrintWriter err = command.getErr();
    if (e instanceof UnmatchedArgumentException unmatched) {
      // Only the first, without its value: the others may be the password of a mistaken flag.
      String first = Secrets.strip(unmatched.getUnmatched().getFirst());
      err.println(
          "redquake: unknown "
              + (unmatched.isUnknownOption()
                  ? "option " + first.replaceFirst("(?s)^(--[^=]*|-.).*", "$1")
                  : "argument " + first));
      unmatched.printSuggestions(err);
    } else if (command.getParent() == null) {
      command.usage(err);
      return BAD_USAGE;
    } else {
      err.println("redquake: " + Secrets.strip(String.valueOf(e.getMessage())));
    }
    err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return BAD_USAGE;
  }

  private static int failed(Throwable e, PrintWriter err) {
    err.println(
        "redquake: "
            + switch (e) {
              case UsageException _, RunException _ -> e.getMessage();
              case IOException _, UncheckedIOException _ ->
                  "a file operation failed: " + e.getMessage();
              default -> Runner.describeBug(e);
            });
    return e instanceof UsageException ? BAD_USAGE : Verdict.ERROR.exitCode();
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"redquake " + PlanFacts.version()};
    }
  }
}

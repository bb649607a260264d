package io.redquake.harness.cli;

import io.redquake.reports.Reports;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command that returns its exit status. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand Main main;
  @Spec CommandSpec spec;

  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  /** Prints the summary, and gives the exit status. */
  final int conclude(Reports.Outcome outcome) {
    out().println(outcome.summary());
    return outcome.exitCode();
  }

  /** Work on stored runs, which refuses what it cannot read with a message for the user. */
  interface OnRuns<T> {
    T get() throws IOException;
  }

  static <T> T checked(OnRuns<T> work) throws IOException {
    try {
      return work.get();
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
  }

  final ConsoleProgress progress() {
    return new ConsoleProgress(out(), main.isTerminal());
  }
}

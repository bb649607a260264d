package io.redquake.harness.target;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A scratch folder and one child process at a time, neither of which outlives this JVM.
 *
 * <p>The child has a process group of its own, so a terminal's Ctrl-C does not reach it. A small
 * shell, in yet another group, reads a pipe from this JVM. The pipe closes however the JVM ends,
 * and the shell then kills the child's group and removes the folder.
 */
public final class Guard implements AutoCloseable {
  private static final String WATCH =
      """
      trap '' HUP INT TERM PIPE
      folder=$1; shift
      while read -r order argument; do
        case $order in
          watch) group=$argument ;;
          signal) [ -z "$group" ] || kill -s "$argument" -- "-$group" ;;
          dismiss) set -- ;;
        esac
        echo
      done
      [ -z "$group" ] || kill -s KILL -- "-$group"
      [ $# -eq 0 ] || "$@"
      rm -rf -- "$folder" || { sleep 1; rm -rf -- "$folder"; }
      """;

  /** The child waits until the shell knows of it, so that it is never unguarded. */
  private static final String GATE = "echo; read -r _ && exec \"$@\" </dev/null >>\"$0\" 2>&1";

  private final List<String> ownGroup;
  private final Path folder;
  private final Process shell;

  /**
   * Makes the folder, which only this user can read.
   *
   * @param lastWill a command to run if this JVM ends before {@link #close}, or empty
   */
  public Guard(List<String> lastWill) throws IOException {
    // The system's own folders too, since a service or a test may have a PATH without them.
    ownGroup = ownGroup("/usr/bin:/bin:" + System.getenv().getOrDefault("PATH", "/bin"));
    folder = Files.createTempDirectory("redquake-").toRealPath();
    try {
      shell =
          new ProcessBuilder(
                  inOwnGroup(WATCH, List.of("redquake-guard", folder.toString()), lastWill))
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
    } catch (IOException e) {
      Files.delete(folder);
      throw e;
    }
    order("watch");
  }

  public Path folder() {
    return folder;
  }

  /** Starts {@code child} in the place of the last one, appending all its output to {@code log}. */
  public synchronized Process start(ProcessBuilder child, Path log) throws IOException {
    Process process =
        child
            .command(inOwnGroup(GATE, List.of(log.toString()), child.command()))
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (OutputStream gate = process.getOutputStream()) {
      // Its first byte says that the group exists.
      if (process.getInputStream().read() < 0) {
        throw new IOException("/bin/sh did not start");
      }
      order("watch " + process.pid());
      gate.write('\n');
    }
    return process;
  }

  /** Signals the child and whatever it started. */
  public void signal(StartedServer.Signal signal) throws IOException {
    order("signal " + signal);
  }

  /** Forgets a child that has ended, since its number may be given to another process. */
  public void release() throws IOException {
    order("watch");
  }

  /** Kills the child's group and removes the folder. */
  @Override
  public synchronized void close() {
    try (OutputStream orders = shell.getOutputStream()) {
      orders.write("dismiss\n".getBytes(US_ASCII));
    } catch (IOException alreadyClosed) {
      // The shell has done its work, or somebody killed it.
    }
    shell.onExit().join();
  }

  private synchronized void order(String line) throws IOException {
    shell.getOutputStream().write((line + "\n").getBytes(US_ASCII));
    shell.getOutputStream().flush();
    if (shell.getInputStream().read() < 0) {
      throw new IOException("the shell that guards child processes has ended");
    }
  }

  /** What runs a command in a process group of its own. macOS has no setsid, but it has Perl. */
  static List<String> ownGroup(String searchPath) throws IOException {
    if (!Files.isExecutable(Path.of("/bin/sh"))) {
      throw new IOException("child processes need /bin/sh; on Windows, use WSL");
    }
    Map<String, String> environment = Map.of("PATH", searchPath);
    return SearchPath.find("setsid", environment)
        .map(setsid -> List.of(setsid.toString()))
        .or(() ->
            SearchPath.find("perl", environment)
                .map(perl -> List.of(perl.toString(), "-e", "setpgrp; exec @ARGV", "--")))
        .orElseThrow(() -> new IOException("child processes need setsid or perl on PATH"));
  }

  private List<String> inOwnGroup(String script, List<String> first, List<String> rest) {
    return Stream.of(ownGroup, List.of("/bin/sh", "-c", script), first, rest)
        .flatMap(List::stream)
        .toList();
  }
}

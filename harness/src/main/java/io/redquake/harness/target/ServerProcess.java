package io.redquake.harness.target;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server in a child process, on loopback, with its data in a scratch folder. */
final class ServerProcess implements StartedServer {
  private static final String JVM_OPTIONS = "io/redquake/server/jvm.options";
  private static final String MAIN_CLASS = "io.redquake.server.ServerMain";

  /** The launcher names the server's cache of loaded classes here, if it is up to date. */
  private static final String CACHE_PROPERTY = "redquake.server.cache";

  @FunctionalInterface
  private interface Program {
    List<String> command(Path folder) throws IOException;
  }

  /** What to start a server with. The arguments follow the name of its file. */
  record Launch(ServerConfig config, List<String> arguments, boolean resp3) {}

  private final Guard guard;
  private final ServerConfig config;
  private final Endpoint endpoint;
  private final List<String> command;
  private final Path log;
  private volatile Process process;

  private ServerProcess(Guard guard, Program program, Launch launch) throws IOException {
    this.guard = guard;
    config = launch.config();
    int port = Ports.free(config);
    endpoint =
        Endpoint.loopback(port)
            .with(new Endpoint.Login(null, config.password().orElse(null), 0, launch.resp3()));
    Path file = guard.folder().resolve("redis.conf");
    Files.writeString(
        file,
        config
            .withDefault("port", Integer.toString(port))
            .withDefault("bind", Ports.LOOPBACK)
            .withDefault("dir", guard.folder().toString())
            .fileText());
    command = new ArrayList<>(program.command(guard.folder()));
    command.add(file.toString());
    command.addAll(launch.arguments());
    log = guard.folder().resolve("server.log");
    process = spawn(guard, command, log);
  }

  static ServerProcess start(Path program, Launch launch) {
    if (!program.isAbsolute() || !Files.isRegularFile(program) || !Files.isExecutable(program)) {
      throw new RunException(
          "Cannot start "
              + program
              + (program.isAbsolute() ? ": there is no program there" : ": it is not on PATH"));
    }
    return startWithDebug(_ -> List.of(program.toString()), launch);
  }

  static ServerProcess startReference(Launch launch) {
    return startWithDebug(ServerProcess::referenceCommand, launch);
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public OptionalLong pid() {
    return OptionalLong.of(process.pid());
  }

  @Override
  public Map<String, String> settings() {
    return config.withoutSecrets();
  }

  @Override
  public void launch() {
    try {
      process = spawn(guard, command, log);
    } catch (IOException e) {
      throw new RunException("Cannot start the server again: " + e.getMessage(), e);
    }
  }

  @Override
  public void signal(Signal signal) {
    try {
      guard.signal(signal);
      if (signal == Signal.KILL) {
        process.onExit().join();
        guard.release();
      }
    } catch (IOException e) {
      throw new RunException("Cannot send SIG" + signal + " to the server: " + e.getMessage(), e);
    }
  }

  @Override
  public boolean isAlive() {
    return process.isAlive();
  }

  @Override
  public int exitStatus() {
    return process.exitValue();
  }

  @Override
  public String logTail() {
    return config.maskSecrets(LogTail.of(log, LogTail.LINES));
  }

  @Override
  public AppendOnlyFile.Cut cutAppendOnlyFile(long bytes) {
    AppendOnlyFile layout = new AppendOnlyFile(config);
    try {
      String part = layout.newestPart(Files.readString(guard.folder().resolve(layout.manifest())));
      return AppendOnlyFile.cut(part, guard.folder().resolve(part), bytes);
    } catch (IOException e) {
      throw new RunException("Cannot cut the append-only file: " + e, e);
    }
  }

  @Override
  public void close() {
    guard.close();
    process.destroyForcibly().onExit().join();
  }

  private static ServerProcess startWithDebug(Program program, Launch launch) {
    return launch
        .config()
        .startWithDebug(
            "local",
            config ->
                startAndAwait(program, new Launch(config, launch.arguments(), launch.resp3())));
  }

  private static ServerProcess startAndAwait(Program program, Launch launch) {
    try {
      Guard guard = new Guard(List.of());
      try {
        ServerProcess server = new ServerProcess(guard, program, launch);
        Readiness.await(server, () -> false);
        server.requireOwnPort();
        return server;
      } catch (IOException | RuntimeException e) {
        guard.close();
        throw e;
      }
    } catch (IOException e) {
      throw new RunException("Cannot start the server: " + e.getMessage(), e);
    }
  }

  /** Another server may have taken the port since it was found free, and must get no load. */
  private void requireOwnPort() {
    try (Session session = SocketSession.open(endpoint, Duration.ofSeconds(30))) {
      long answering = Info.of(session, "server").number("process_id");
      boolean isOurs =
          answering <= 1
              || answering == process.pid()
              || process.descendants().anyMatch(child -> child.pid() == answering);
      if (!isOurs) {
        throw Readiness.failure(this, "lost its port to process " + answering);
      }
    }
  }

  private static Process spawn(Guard guard, List<String> command, Path log) throws IOException {
    ProcessBuilder child = new ProcessBuilder(command).directory(guard.folder().toFile());
    child
        .environment()
        .keySet()
        .removeAll(List.of("REDQUAKE_PASSWORD", "REDQUAKE_SENTINEL_PASSWORD", "REDISCLI_AUTH"));
    return guard.start(child, log);
  }

  private static List<String> referenceCommand(Path folder) throws IOException {
    Path options = folder.resolve("jvm.options");
    try (InputStream bundled = ClassLoader.getSystemResourceAsStream(JVM_OPTIONS)) {
      if (bundled == null) {
        throw new IOException("the reference server is not on the class path");
      }
      Files.copy(bundled, options);
    }
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator));
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<String> command = new ArrayList<>(List.of(java.toString(), "@" + options));
    String cache = System.getProperty(CACHE_PROPERTY);
    if (cache != null) {
      command.addAll(List.of("-XX:AOTCache=" + cache, "-Xlog:aot*=off,cds*=off"));
    }
    command.addAll(List.of("-cp", classPath, MAIN_CLASS));
    return command;
  }
}

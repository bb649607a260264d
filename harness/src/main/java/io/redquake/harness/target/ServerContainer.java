package io.redquake.harness.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.Sockets;
import io.redquake.workloads.api.RunException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.startupcheck.StartupCheckStrategy;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** A server in a container. Its port on loopback is fixed, so that it outlasts a restart. */
final class ServerContainer implements StartedServer {
  private static final String UNIX = "unix://";
  private static final String CONFIG_FILE = "/redquake.conf";
  private static final String DATA_FOLDER = "/data";
  private static final int READ_WRITE_FOR_ALL = 0b110_110_110;
  private static final Duration KILL_LIMIT = Duration.ofSeconds(30);

  private final Container container;
  private final DockerClient docker;
  private final Guard guard;
  private final ServerConfig config;
  private final Endpoint endpoint;

  /** With a bridge, a container has a network of its own; without, the host's. */
  private record Engine(String host, DockerClient client, boolean bridged) {
    static Engine find() throws IOException {
      String wanted = System.getenv().getOrDefault("DOCKER_HOST", "");
      requireListenerAt(wanted);
      String host = DockerClientFactory.instance().getTransportConfig().getDockerHost().toString();
      if (wanted.startsWith(UNIX) && !wanted.equals(host)) {
        throw new IOException("what listens at " + wanted + " is no engine");
      }
      // Only now, since this starts Testcontainers' own containers.
      DockerClient client = DockerClientFactory.instance().client();
      return new Engine(
          host,
          client,
          client.listNetworksCmd().exec().stream().anyMatch(net -> "bridge".equals(net.getName())));
    }
  }

  private ServerContainer(Engine engine, String image, ServerConfig config, boolean resp3)
      throws IOException {
    this.config = config;
    docker = engine.client();
    container = new Container(image);
    int port = Ports.free(config);
    boolean bridged = engine.bridged();
    endpoint =
        Endpoint.loopback(port)
            .with(new Endpoint.Login(null, config.password().orElse(null), 0, resp3));
    String file =
        config
            .withDefault("port", Integer.toString(port))
            .withDefault("bind", bridged ? "0.0.0.0" : Ports.LOOPBACK)
            .withDefault("dir", DATA_FOLDER)
            .fileText();
    String name = "redquake-" + UUID.randomUUID();
    container
        .withCopyToContainer(Transferable.of(file), CONFIG_FILE)
        .withWorkingDirectory(DATA_FOLDER)
        .withCommand(command(container.getDockerImageName()))
        .withCreateContainerCmdModifier(create -> {
          var host = Objects.requireNonNull(create.withName(name).getHostConfig());
          host.withPublishAllPorts(false);
          if (bridged) {
            ExposedPort inside = ExposedPort.tcp(port);
            create.withExposedPorts(inside);
            host.withPortBindings(
                new PortBinding(Binding.bindIpAndPort(Ports.LOOPBACK, port), inside));
          } else {
            host.withNetworkMode("host");
          }
        });
    // Testcontainers' own reaper may be switched off, and takes seconds.

    guard =
        new Guard(List.of("docker", "--host", engine.host(), "rm", "--force", "--volumes", name));
  }

  static ServerContainer start(String image, ServerConfig config, boolean resp3) {
    Engine engine = ask("start " + image, Engine::find);
    // On a bridge, other containers can reach this one, and DEBUG must be open to the gateway.
    ServerConfig guarded =
        engine.bridged() ? config.withDefault("requirepass", UUID.randomUUID().toString()) : config;
    return guarded.startWithDebug(
        engine.bridged() ? "yes" : "local", all -> startAndAwait(engine, image, all, resp3));
  }

  private static ServerContainer startAndAwait(
      Engine engine, String image, ServerConfig config, boolean resp3) {
    ServerContainer server =
        ask("start " + image, () -> new ServerContainer(engine, image, config, resp3));
    try {
      ask("start " + image, server.container::startAndGetId);
      Readiness.await(server, () -> false);
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public Map<String, String> settings() {
    return config.withoutSecrets();
  }

  @Override
  public void launch() {
    ask("start the container again", () -> docker.startContainerCmd(id()).exec());
  }

  @Override
  public void signal(Signal signal) {
    if (!isAlive()) {
      return;
    }
    ask(
        "send SIG" + signal,
        () ->
            switch (signal) {
              case STOP -> docker.pauseContainerCmd(id()).exec();
              case CONT -> docker.unpauseContainerCmd(id()).exec();
              case KILL, TERM -> docker.killContainerCmd(id()).withSignal(signal.name()).exec();
            });
    if (signal == Signal.KILL && !Polling.eventually(KILL_LIMIT, () -> !isAlive())) {
      throw new RunException("Docker did not end the container");
    }
  }

  @Override
  public boolean isAlive() {
    return Boolean.TRUE.equals(state().getRunning());
  }

  @Override
  public int exitStatus() {
    return Objects.requireNonNullElse(state().getExitCodeLong(), -1L).intValue();
  }

  @Override
  public String logTail() {
    return config.maskSecrets(
        LogTail.ofText(ask("read the log", container::getLogs), LogTail.LINES));
  }

  @Override
  public AppendOnlyFile.Cut cutAppendOnlyFile(long bytes) {
    AppendOnlyFile layout = new AppendOnlyFile(config);
    Path copy = guard.folder().resolve("part.aof");
    return ask(
        "cut the append-only file",
        () -> {
          String manifest =
              container.copyFileFromContainer(
                  DATA_FOLDER + "/" + layout.manifest(),
                  in -> new String(in.readAllBytes(), UTF_8));
          String part = layout.newestPart(manifest);
          container.copyFileFromContainer(DATA_FOLDER + "/" + part, copy.toString());
          AppendOnlyFile.Cut cut = AppendOnlyFile.cut(part, copy, bytes);
          // It comes back as root's, and the server may run as another user.
          container.copyFileToContainer(
              MountableFile.forHostPath(copy, READ_WRITE_FOR_ALL), DATA_FOLDER + "/" + part);
          Files.delete(copy);
          return cut;
        });
  }

  @Override
  public void close() {
    try (guard) {
      container.stop();
    }
  }

  /** Testcontainers would go on to any other engine that it can find. */
  static void requireListenerAt(String dockerHost) throws IOException {
    if (dockerHost.startsWith(UNIX)) {
      try {
        SocketChannel.open(UnixDomainSocketAddress.of(dockerHost.substring(UNIX.length()))).close();
      } catch (IOException e) {
        throw new IOException("no engine answers at " + dockerHost + ": " + e.getMessage());
      }
    }
  }

  /** The image's own server program, if its command names one, and then the file. */
  private String[] command(String image) {
    var imageConfig = docker.inspectImageCmd(image).exec().getConfig();
    String[] usual = imageConfig == null ? null : imageConfig.getCmd();
    List<String> command = new ArrayList<>();
    if (usual != null && usual.length > 0 && usual[0].endsWith("-server")) {
      command.add(usual[0]);
    }
    command.add(CONFIG_FILE);
    return command.toArray(String[]::new);
  }

  private String id() {
    return container.getContainerId();
  }

  private InspectContainerResponse.ContainerState state() {
    return ask("inspect the container", () -> docker.inspectContainerCmd(id()).exec().getState());
  }

  private static <T> T ask(String what, Callable<T> request) {
    try {
      return request.call();
    } catch (Exception e) {
      throw new RunException("Docker could not " + what + ": " + Sockets.describe(e), e);
    }
  }

  /** Does not wait for the server: {@link Readiness} does, and shows the log of one that fails. */
  private static final class Container extends GenericContainer<Container> {
    Container(String image) {
      super(DockerImageName.parse(image));
      setStartupCheckStrategy(
          new StartupCheckStrategy() {
            @Override
            public StartupStatus checkStartupState(DockerClient client, String id) {
              return StartupStatus.SUCCESSFUL;
            }
          });
      setWaitStrategy(
          new AbstractWaitStrategy() {
            @Override
            protected void waitUntilReady() {}
          });
    }

    String startAndGetId() {
      start();
      return getContainerId();
    }
  }
}

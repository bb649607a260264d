package io.redquake.harness.fault;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.redquake.harness.client.Sockets;
import io.redquake.harness.target.Guard;
import io.redquake.harness.target.Ports;
import io.redquake.workloads.api.RunException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** ChaosBlade's agent in some JVM, spoken to over HTTP on loopback. It asks for no login. */
final class BladeAgent implements AutoCloseable {
  static final String AGENT_JAR = "lib/sandbox/lib/sandbox-agent.jar";

  private static final Duration REPLY_LIMIT = Duration.ofSeconds(60);
  private static final String SHUTDOWN = "sandbox-control/shutdown";

  private final String base;
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** Revokes the agent if this JVM is killed; null for an agent that the user attached. */
  private @Nullable Guard guard;

  private BladeAgent(int port, String namespace) {
    base = "http://" + Ports.LOOPBACK + ":" + port + "/sandbox/" + namespace + "/module/http/";
  }

  /** One that {@code blade prepare jvm --port} has attached. It stays the user's to revoke. */
  static BladeAgent at(int port) {
    return new BladeAgent(port, "chaosblade");
  }

  /** Loads the agent of the installation at {@code home} into a JVM. Closing revokes it. */
  static BladeAgent attach(Path home, long pid) {
    int port = Ports.free(0);
    // Its own, so that an agent that the user has attached is neither used nor revoked.
    String namespace = "redquake" + port;
    BladeAgent agent = new BladeAgent(port, namespace);
    try {
      agent.guard =
          new Guard(List.of("curl", "--noproxy", "*", "-sm", "30", agent.base + SHUTDOWN));
      VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
      try {
        jvm.loadAgent(
            home.resolve(AGENT_JAR).toString(),
            "home=%s;token=%s;server.ip=%s;server.port=%d;namespace=%s"
                .formatted(
                    home.resolve("lib/sandbox"), namespace, Ports.LOOPBACK, port, namespace));
      } finally {
        jvm.detach();
      }
      var _ = agent.send(agent.request("sandbox-module-mgr/active?ids=chaosblade"));
      return agent;
    } catch (IOException
        | AttachNotSupportedException
        | AgentLoadException
        | AgentInitializationException
        | RunException e) {
      agent.close();
      throw new RunException(
          "ChaosBlade's agent could not be attached to process " + pid + ": " + e.getMessage(), e);
    }
  }

  /**
   * The agent's {@code create}, {@code status} or {@code destroy}. Its errors come with HTTP 200.
   */
  String call(String action, Map<String, String> parameters) {
    String body =
        send(
            request("chaosblade/" + action)
                .header("Content-Type", "application/json")
                .POST(
                    HttpRequest.BodyPublishers.ofString(
                        JsonMapper.shared().writeValueAsString(parameters))));
    try {
      JsonNode reply = JsonMapper.shared().readTree(body);
      if (!reply.path("success").asBoolean(false)) {
        throw new Refused(
            "ChaosBlade refused '" + action + "': " + reply.path("error").asString(""));
      }
      return reply.path("result").asString("");
    } catch (JacksonException e) {
      throw new RunException("What answers at " + base + " is not ChaosBlade's agent", e);
    }
  }

  /** Whether the agent has this experiment. Only this tells, since destroy succeeds for any id. */
  boolean knows(String id) {
    try {
      var _ = call("status", Map.of("suid", id));
      return true;
    } catch (Refused _) {
      return false;
    }
  }

  /** What destroys an experiment from outside this JVM. */
  List<String> destroyCommand(String id) {
    return List.of("curl", "--noproxy", "*", "-sm", "30", base + "chaosblade/destroy?suid=" + id);
  }

  @Override
  public void close() {
    try (http;
        Guard attached = guard) {
      if (attached != null) {
        var _ = send(request(SHUTDOWN));
      }
    } catch (RunException gone) {
      // The agent may stop its server before it replies, and its JVM may have been killed.
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(base + path)).timeout(REPLY_LIMIT);
  }

  private String send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> reply = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (reply.statusCode() != 200) {
        throw new RunException(
            "ChaosBlade's agent answered HTTP " + reply.statusCode() + " at " + reply.uri());
      }
      return reply.body();
    } catch (IOException e) {
      throw new RunException(
          "No ChaosBlade agent answers at " + base + ": " + Sockets.describe(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RunException("Interrupted while waiting for ChaosBlade's agent", e);
    }
  }

  /** The agent is there, and said no. */
  private static final class Refused extends RunException {
    private static final long serialVersionUID = 1;

    Refused(String message) {
      super(message);
    }
  }
}

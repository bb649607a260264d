package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import io.redquake.harness.client.SocketSession;
import io.redquake.harness.proxy.FaultProxy;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import io.redquake.workloads.api.RunException;
import io.redquake.workloads.api.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Network faults in front of a server that wants TLS and a client certificate, or a Unix socket.
 */
class TlsFaultTest {
  private static final String BYTES_ONLY = "{kind: fragment, size: 5}";
  private static final String BY_COMMAND = "{kind: command-delay, commands: SET, delay: 1ms}";

  @TempDir private static Path folder;
  private static RealServer redis;
  private static int tlsPort;

  @BeforeAll
  static void startRedis() throws Exception {
    String request =
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
            + " -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem";
    ProcessBuilder openssl =
        new ProcessBuilder((Programs.onPath("openssl") + " " + request).split(" ", -1));
    assertThat(openssl.directory(folder.toFile()).start().waitFor()).isZero();
    tlsPort = RealServer.freePort();
    String options =
        "--tls-port %d --tls-cert-file cert.pem --tls-key-file key.pem --tls-ca-cert-file cert.pem"
                .formatted(tlsPort)
            + " --unixsocket redis.sock --requirepass sesame";
    redis = RealServer.start(folder, options.split(" ", -1));
  }

  @AfterAll
  static void stopRedis() {
    if (redis != null) {
      redis.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {BYTES_ONLY, BY_COMMAND})
  void worksUnderTheNameInTheCertificate(String fault) {
    assertTakesEffect(tls("localhost"), fault);
  }

  @ParameterizedTest
  @ValueSource(strings = {BYTES_ONLY, BY_COMMAND})
  void failsUnderAnotherName(String fault) {
    try (Rig rig = new Rig(tls("127.0.0.1"), fault)) {
      assertThatThrownBy(rig::client).isInstanceOf(RunException.class);
    }
  }

  @Test
  void theClientCertificateIsNotLentToAPort() {
    try (Rig rig = new Rig(tls("localhost"), BY_COMMAND)) {
      assertThat(rig.run.endpoint().address()).isInstanceOf(Endpoint.Unix.class);
    }
  }

  @Test
  void anApplicationsOwnTlsPassesAProxyThatReadsCommands() {
    Endpoint server = Rig.spec(tls("localhost")).start(false).endpoint();
    try (FaultProxy proxy = new FaultProxy(FaultProxy.Mode.COMMANDS, 1);
        Session client =
            SocketSession.open(
                server.via(
                    proxy.open(new Endpoint.Tcp("127.0.0.1", 0), Endpoint.loopback(tlsPort))),
                Rig.PATIENCE)) {
      assertThat(client.call("PING").text()).isEqualTo("PONG");
    }
  }

  @Test
  void worksInFrontOfAUnixSocket() {
    String target = "'unix://:sesame@" + folder.resolve("redis.sock") + "'";
    assertTakesEffect(target, BYTES_ONLY);
    try (Rig rig = new Rig(target, "{kind: refuse, for: 20ms}")) {
      assertThat(rig.start().finish()).contains("was refused", "is answered");
    }
  }

  private static void assertTakesEffect(String target, String fault) {
    try (Rig rig = new Rig(target, fault.replace("}", ", every: 400ms, for: 300ms}"));
        Session client = rig.client()) {
      rig.start();
      Rig.await(
          "an effect",
          () -> {
            assertThat(client.call("SET", "k", "value").text()).isEqualTo("OK");
            return rig.ends().stream().anyMatch(end -> end.tookEffect() && end.healed());
          });
    }
  }

  private static String tls(String host) {
    return "{use: 'rediss://:sesame@%s:%d', ca: %3$s/cert.pem, cert: %3$s/cert.pem, key: %3$s/key.pem}"
        .formatted(host, tlsPort, folder);
  }
}

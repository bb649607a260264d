package io.redquake.harness.run;

import static io.redquake.harness.Cli.flags;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionKindsTest {
  private static final List<String> BRIEF =
      flags("--warmup 0s --duration 300ms --keys 200 --connections 3 --pipeline 4 --timeout 30s");

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(strings = {"yes", "no"})
  void unixSocketsIpv6AndValuesThatTakeManyWrites(String ioUring) {
    Path socket = scratch.resolve("redis.sock");
    List<String> transport = List.of("--set", "load.driver.io-uring=" + ioUring);
    try (RealServer server =
        RealServer.start(scratch, "--unixsocket", "" + socket, "--bind", "127.0.0.1", "::1")) {
      Cli.run(scratch, BRIEF, transport, "--target", "unix://" + socket).expectExit(0);
      Cli.run(
              scratch,
              BRIEF,
              transport,
              flags("--keys 8 --value-size 3MB --set workloads.cache.read-ratio=0.5 --rate 100"),
              List.of("--target", "redis://[::1]:" + server.port()))
          .expectExit(0);
    }
  }

  @Test
  void tlsChecksTheServerAndPresentsAClientCertificate() throws IOException {
    for (String name : List.of("server", "client")) {
      selfSigned(name);
    }
    int port = RealServer.freePort();
    try (RealServer _ =
        RealServer.start(
            scratch,
            flags(
                    "--tls-port %d --tls-cert-file server.pem --tls-key-file server.key --tls-ca-cert-file client.pem"
                        .formatted(port))
                .toArray(String[]::new))) {
      List<String> trust = List.of("--set", "target.ca=" + scratch.resolve("server.pem"));
      List<String> identity =
          List.of(
              "--set", "target.cert=" + scratch.resolve("client.pem"),
              "--set", "target.key=" + scratch.resolve("client.key"));
      List<String> named = List.of("--target", "rediss://localhost:" + port);

      Cli.run(scratch, BRIEF, named, trust, identity).expectExit(0);

      Cli.run(scratch, BRIEF, named, trust).expectExit(5);
      assertThat(Cli.run(scratch, BRIEF, named, identity).expectExit(5).output())
          .contains("certification path");
      assertThat(
              Cli.run(scratch, BRIEF, trust, identity, "--target", "rediss://127.0.0.1:" + port)
                  .expectExit(5)
                  .output())
          .contains("subject alternative names");
    }
  }

  @Test
  void tenThousandConnections() {
    Programs.onPath("redis-server");

    Cli.Result run =
        Cli.run(
            scratch,
            BRIEF,
            flags("--target process:redis-server --connections 10000 --threads 2 --pipeline 1"));

    assertThat(run.expectExit(0).number("/operations/ok")).isPositive();
  }

  @Test
  void tooFewClientsAllowedIsAClearError() {
    try (RealServer server = RealServer.start(scratch, "--maxclients", "10")) {
      Cli.Result run =
          Cli.run(scratch, BRIEF, flags("--connections 20 --timeout 1s --target " + server.uri()));

      assertThat(run.expectExit(5).output()).contains("of 20 connections", "max number of clients");
    }
  }

  private void selfSigned(String name) throws IOException {
    List<String> command = new ArrayList<>(List.of(Programs.onPath("openssl").toString()));
    command.addAll(
        flags(
            "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=%1$s -addext subjectAltName=DNS:localhost -keyout %1$s.key -out %1$s.pem"
                .formatted(name)));
    Process openssl =
        new ProcessBuilder(command)
            .directory(scratch.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    assertThat(openssl.onExit().join().exitValue()).isZero();
  }
}

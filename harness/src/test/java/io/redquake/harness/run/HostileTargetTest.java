package io.redquake.harness.run;

import static io.redquake.harness.Cli.flags;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.RealServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostileTargetTest {
  @TempDir Path scratch;

  @Test
  void aClosedPort() {
    int port = RealServer.freePort();

    Cli.Result run = Cli.run(scratch, "--target", "redis://127.0.0.1:" + port).expectExit(5);

    assertThat(run.output()).containsOnlyOnce("Cannot connect to 127.0.0.1:" + port);
    assertThat(run.output()).contains("Connection refused");
    assertThat(run.folder().resolve(RunFiles.REPORT)).exists();
  }

  @ParameterizedTest
  @CsvSource({
    "'',did not answer",
    "HTTP/1.1 400 Bad Request|,not RESP",
    "$99999999999|,more than 1 GiB"
  })
  void aServerThatIsNotRedis(String answer, String message) throws IOException {
    assertThat(runAgainst(_ -> answer).expectExit(5).output()).contains(message);
  }

  @ParameterizedTest
  @CsvSource({"+OK|+OK|,nobody asked for", "<html>|,not RESP"})
  void aServerThatGoesWrongUnderLoad(String answer, String message) throws IOException {
    AtomicInteger writes = new AtomicInteger();

    Cli.Result run =
        runAgainst(command ->
            switch (command) {
              case "SET" -> writes.incrementAndGet() == 20 ? answer : "+OK|";
              case "PING" -> "+PONG|";
              default -> "-ERR unknown command|";
            });

    assertThat(run.expectExit(5).output()).contains(message);
    assertThat(run.number("/operations/ok")).isPositive();
  }

  @Test
  void aFolderThatHoldsARunIsNeverOverwritten() throws IOException {
    Path result = Files.writeString(scratch.resolve(RunFiles.RESULT), "earlier");

    assertThat(Cli.run(new Interrupt(), scratch).expectExit(2).output()).contains("already holds");
    assertThat(result).hasContent("earlier");
  }

  @Test
  void aFolderThatCannotBeWritten() throws IOException {
    Path file = Files.createFile(scratch.resolve("file"));

    assertThat(Cli.run(new Interrupt(), file.resolve("out")).expectExit(5).output())
        .contains("cannot be written");
  }

  /** {@code answers} maps a command's name to its reply, with a bar for each line's end. */
  private Cli.Result runAgainst(UnaryOperator<String> answers) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      Thread.startVirtualThread(() -> acceptAll(listener, answers));
      return Cli.run(
          scratch,
          flags("--keys 1 --connections 1 --warmup 0s --duration 30s --rate 50"),
          flags("--set workloads.cache.read-ratio=0"),
          "--target",
          "redis://127.0.0.1:" + listener.getLocalPort());
    }
  }

  private static void acceptAll(ServerSocket listener, UnaryOperator<String> answers) {
    try {
      while (true) {
        Socket client = listener.accept();
        Thread.startVirtualThread(() -> serve(client, answers));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private static void serve(Socket client, UnaryOperator<String> answers) {
    try (client) {
      ReplyStream commands = new ReplyStream();
      while (true) {
        ReplyReader command = commands.read(client.getInputStream());
        String answer = answers.apply(command.next().text());
        client.getOutputStream().write(answer.replace("|", "\r\n").getBytes(US_ASCII));
      }
    } catch (IOException closed) {
      // The client has left.
    }
  }
}

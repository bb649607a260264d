package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.redquake.junit.Redquake;
import io.redquake.junit.RedquakeExtension;
import io.redquake.junit.RunResult;
import io.redquake.server.EmbeddedServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RedquakeExtension.class)
class TicketsTest {
  @Test
  void brokenConnectionsGiveNoTicketTwice(Redquake redquake) {
    try (EmbeddedServer server = EmbeddedServer.start()) {
      RunResult result = redquake.run("tickets.yaml", "--target", server.uri());

      assertTrue(result.number("/operations/ok") > 0);
    }
  }

  @Test
  void aCrashWithoutPersistenceDoes(Redquake redquake) {
    RunResult result =
        redquake.attempt(
            "tickets.yaml",
            "--duration=6s",
            "--config=appendonly=no",
            "--set=faults=[{kind: kill, at: 300ms, for: 10ms}]");

    assertEquals("incorrect", result.verdict(), result.output());
  }
}

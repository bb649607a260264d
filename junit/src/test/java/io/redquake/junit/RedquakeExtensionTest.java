package io.redquake.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.server.EmbeddedServer;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.opentest4j.AssertionFailedError;

@ExtendWith(RedquakeExtension.class)
class RedquakeExtensionTest {
  @AutoClose private static final EmbeddedServer SERVER = EmbeddedServer.start();

  @Test
  void runsAResourceOnAServerOfItsOwn(Redquake redquake) {
    RunResult result = redquake.run("brief.yaml");

    assertThat(result.number("/operations/ok")).isPositive();
    assertThat(result.report()).startsWith(Path.of("target", "redquake-runs")).isNotEmptyFile();
    assertThat(result.folder().toString()).contains("RedquakeExtensionTest-runsAResource");
    assertThatThrownBy(() -> result.number("/nothing")).hasMessageContaining("/nothing");
  }

  @Test
  void aMissedThresholdFailsTheTestWithTheReason(Redquake redquake) {
    assertThatThrownBy(
            () -> redquake.run("brief.yaml", "--target", SERVER.uri(), "--threshold", "max < 1us"))
        .isInstanceOf(AssertionFailedError.class)
        .hasMessageStartingWith("Redquake's verdict is 'failed'.")
        .hasMessageContainingAll("max < 1us", "report.html");
  }

  @Test
  void aTestCanExpectAViolation(Redquake redquake) {
    Locale before = Locale.getDefault();
    // The command line sets a neutral locale; a test's JVM has the user's.
    Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    try {
      RunResult result =
          redquake.attempt(
              "brief.yaml", "--target", SERVER.uri(), "--set", "workloads.constant.expect=8");

      assertThat(result.verdict()).as(result.output()).isEqualTo("incorrect");
      assertThat(result.reasons()).anyMatch(reason -> reason.contains("constant"));
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void aBadScenarioIsAnErrorOfTheTestItself(Redquake redquake) {
    assertThatThrownBy(() -> redquake.attempt("--duration", "10"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("a duration with a unit");
    assertThatThrownBy(() -> redquake.run("missing.yaml"))
        .hasMessageContaining("missing.yaml: no such scenario file");
  }
}

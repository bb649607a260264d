package io.redquake.harness.target;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no engine. {@code DockerTargetTest} has the rest. */
class ServerContainerTest {
  @Test
  void aDeadEngineIsNamedBeforeAnyOtherIsLookedFor(@TempDir Path folder) {
    String host = "unix://" + folder.resolve("socket");
    assertThatThrownBy(() -> ServerContainer.requireListenerAt(host))
        .hasMessageContaining("no engine answers at " + host);
  }
}

package io.redquake.harness.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuardTest {
  @Test
  void withoutSetsidPerlMakesTheGroupAndWithoutBothTheMessageSaysSo(@TempDir Path programs)
      throws IOException {
    assertThatThrownBy(() -> Guard.ownGroup(programs.toString()))
        .hasMessageContaining("need setsid or perl");

    String script = "#!/bin/sh\nexec '" + Programs.onPath("perl") + "' \"$@\"\n";
    assertThat(Files.writeString(programs.resolve("perl"), script).toFile().setExecutable(true))
        .isTrue();
    List<String> command = new ArrayList<>(Guard.ownGroup(programs.toString()));
    // It finds a group with its own number only if it leads one.
    command.addAll(List.of("/bin/sh", "-c", "kill -s 0 -- -$$"));

    assertThat(new ProcessBuilder(command).start().onExit().join().exitValue()).isZero();
  }
}

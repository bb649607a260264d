package io.redquake.harness.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.harness.Cli;
import io.redquake.server.EmbeddedServer;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example in the docs as it stands there. */
class OwnWorkloadDocsTest {
  @TempDir Path scratch;

  @Test
  void theExamplePassesAndRunsAgainWithoutItsFile() throws IOException {
    Cli.Result first = run(writeExample(lua -> lua)).expectExit(0);
    assertThat(first.json().get("checks").findValuesAsString("outcome"))
        .containsExactly("valid", "valid");

    Files.delete(scratch.resolve("book.lua"));
    run(first.folder().resolve("scenario.yaml")).expectExit(0);
  }

  @Test
  void itsInvariantFindsAMistakeInTheScript() throws IOException {
    Cli.Result result = run(writeExample(lua -> lua.replace("'booked', seats", "'booked', 1")));
    assertThat(result.expectExit(3).output()).contains("book: invariant");
  }

  private Cli.Result run(Path scenario) {
    try (EmbeddedServer server = EmbeddedServer.start()) {
      return Cli.run(
          scratch, scenario, "--target", server.uri(), "--duration", "500ms", "--rate", 400);
    }
  }

  private Path writeExample(UnaryOperator<String> changeLua) throws IOException {
    String page = Files.readString(Programs.projectRoot().resolve("docs/own-workloads.md"));
    Files.writeString(scratch.resolve("book.lua"), changeLua.apply(blockAfter(page, "`book.lua`")));
    return Files.writeString(scratch.resolve("tickets.yaml"), blockAfter(page, "`tickets.yaml`"));
  }

  private static String blockAfter(String page, String name) {
    int start = page.indexOf('\n', page.indexOf("```", page.indexOf(name))) + 1;
    return page.substring(start, page.indexOf("```", start));
  }
}

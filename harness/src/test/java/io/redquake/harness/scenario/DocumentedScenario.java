package io.redquake.harness.scenario;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A scenario in the README or under docs/: any block of YAML that is not for another program. */
record DocumentedScenario(Path page, String text, MatchResult block) {
  private static final Pattern YAML_BLOCK = Pattern.compile("(?ms)^```ya?ml\\n(.*?)^```");
  private static final Pattern FOR_ANOTHER_PROGRAM =
      Pattern.compile("(?m)^(- |(apiVersion|jobs|include|steps|on|runs|stages|services):)");

  /** A paragraph that begins with a file's name, and then the block that is this file. */
  private static final Pattern NAMED_FILE =
      Pattern.compile("(?m)^`([\\w-]+\\.\\w+)`.*\\n(?:.+\\n)*\\n```\\w*\\n((?s:.*?))^```");

  private static final String SCRIPT = "return redis.call('INCR', KEYS[1])";
  private static final String CAPTURE =
      """
      1700000000.000000 [0 127.0.0.1:50000] "SET" "k" "v"
      1700000001.000000 [0 127.0.0.1:50000] "EVAL" "%s" "1" "n"
      1700000001.000010 [0 lua] "INCR" "n"
      """
          .formatted(SCRIPT);

  static List<DocumentedScenario> all() throws IOException {
    Path root = Programs.projectRoot();
    try (Stream<Path> docs = Files.list(root.resolve("docs"))) {
      return Stream.concat(Stream.of(root.resolve("README.md")), docs.sorted())
          .filter(page -> page.toString().endsWith(".md") && Files.exists(page))
          .flatMap(DocumentedScenario::on)
          .toList();
    }
  }

  private static Stream<DocumentedScenario> on(Path page) {
    String text = Cli.read(page);
    return YAML_BLOCK
        .matcher(text)
        .results()
        .filter(block -> !FOR_ANOTHER_PROGRAM.matcher(block.group(1)).find())
        .map(block -> new DocumentedScenario(page, text, block));
  }

  String yaml() {
    boolean isOneFault = block.group(1).startsWith("  - ");
    return (isOneFault ? "load: {duration: 1m}\nfaults:\n" : "") + block.group(1);
  }

  /** What its page says from there to the next heading. */
  String textAfter() {
    return text.substring(block.end()).split("(?m)^#", 2)[0];
  }

  /** Writes {@code scenario}, and beside it the files that the page shows. */
  Path writeTo(Path folder, String scenario) {
    try {
      // Stand-ins for the reader's own files in the example of a replay.
      Files.writeString(folder.resolve("capture.txt"), CAPTURE);
      Files.createDirectories(folder.resolve("lua"));
      Files.writeString(folder.resolve("lua/reserve.lua"), SCRIPT);
      for (MatchResult file : NAMED_FILE.matcher(text).results().toList()) {
        Files.writeString(folder.resolve(file.group(1)), file.group(2));
      }
      return Files.writeString(folder.resolve("example.yaml"), scenario);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return page.getFileName() + ":" + text.substring(0, block.start(1)).lines().count();
  }
}

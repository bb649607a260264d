package io.redquake.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualLinksTest {
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([\\w./-]+)[#)]");
  private static final Path README = Programs.projectRoot().resolve("README.md");

  @Test
  void everyLinkLeadsSomewhereAndTheReadmeLeadsToEveryPage() throws IOException {
    List<Path> pages;
    try (Stream<Path> files = Files.list(README.resolveSibling("docs"))) {
      pages = files.filter(file -> file.toString().endsWith(".md")).toList();
    }

    assertThat(linksOf(README)).containsAll(pages);
    assertThat(Stream.concat(Stream.of(README), pages.stream()).flatMap(ManualLinksTest::linksOf))
        .filteredOn(Files::notExists)
        .isEmpty();
  }

  private static Stream<Path> linksOf(Path page) {
    return LOCAL_LINK
        .matcher(Cli.read(page))
        .results()
        .map(link -> page.resolveSibling(link.group(1)));
  }
}

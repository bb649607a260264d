package io.redquake.harness.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scenarios copied from a web page. A tilde here stands for a no-break space. */
class PastedTextTest {
  @Test
  void aNoBreakSpacePartsWordsUnlessItIsQuoted() {
    String yaml = "{seed: 1, description: 'a~b', workloads: {name: w, commands: [SET%sk%<sv]}}";

    assertThat(resolved(yaml.formatted("~")))
        .isEqualTo(resolved(yaml.formatted(" ")))
        .doesNotContain("a b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\nname:~a\nseed: 1", "load:\n~~rate: 5", "\nload: {rate:~5}"})
  void whereYamlNeedsASpaceTheMessageNamesIt(String yaml) {
    assertThatThrownBy(() -> resolved(yaml))
        .hasMessageContaining("pasted:2: this line has a no-break space");
  }

  private static String resolved(String yaml) {
    byte[] text = yaml.replace('~', '\u00a0').getBytes(UTF_8);
    return Draft.parse(text, "pasted", "pasted", Path.of("")).read().resolvedYaml();
  }
}

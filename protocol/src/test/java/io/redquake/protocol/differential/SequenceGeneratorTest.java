package io.redquake.protocol.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SequenceGeneratorTest {
  @Test
  void theSeedDecidesTheSequence() {
    List<Step> sequence = new SequenceGenerator(1, "p:").generate(200);
    assertThat(new SequenceGenerator(1, "p:").generate(200)).isEqualTo(sequence);
    assertThat(new SequenceGenerator(2, "p:").generate(200)).isNotEqualTo(sequence);
  }

  @Test
  void aRequestPrintsAsRedisCliReadsIt() {
    assertThat(Request.of("SET", "p:k", "", "a b\u00ff").toString())
        .isEqualTo("SET p:k \"\" \"a b\\xff\"");
  }
}

package io.redquake.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.server.config.ConfigException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.Test;

class EmbeddedServerTest {
  @Test
  void serversAreIndependentAndFreeTheirPorts() {
    int port;
    try (EmbeddedServer first = EmbeddedServer.start();
        EmbeddedServer second = EmbeddedServer.start();
        TestClient one = new TestClient(first.port());
        TestClient other = new TestClient(second.port())) {
      port = first.port();
      assertThat(one.run("SET greeting hello")).isEqualTo("OK");
      assertThat(one.run("GET greeting")).isEqualTo("hello");
      assertThat(other.run("GET greeting")).isNull();
      assertThat(one.run("DEL greeting missing")).isEqualTo(1L);
    }
    assertThatThrownBy(() -> new TestClient(port)).isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void aWrongOptionIsNamed() {
    assertThatThrownBy(() -> EmbeddedServer.start("--maxclients", "many"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("maxclients");
  }
}

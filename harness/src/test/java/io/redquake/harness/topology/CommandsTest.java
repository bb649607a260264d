package io.redquake.harness.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.protocol.resp.RespWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET key",
        "evalsha abc 2 key other argument",
        "EVAL script 0 argument",
        "OBJECT ENCODING key",
        "BLMPOP 1 1 key LEFT",
        "XREADGROUP GROUP g c COUNT 1 streams key >",
        "PING hello"
      })
  void findsTheFirstKey(String command) {
    RespWriter out = new RespWriter().command("MULTI").command((Object[]) command.split(" ", -1));
    Commands commands = new Commands();

    commands.scan(out.buffer(), 0, out.size());

    assertThat(commands.firstSlot())
        .isEqualTo(command.contains("key") ? Slots.of("key".getBytes(UTF_8)) : Commands.NO_SLOT);
  }
}

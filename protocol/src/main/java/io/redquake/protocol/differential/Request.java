package io.redquake.protocol.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.RespWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One command. Each character of an argument stands for one byte. */
public record Request(List<String> arguments) {
  public Request {
    arguments = List.copyOf(arguments);
  }

  public static Request of(String... arguments) {
    return new Request(List.of(arguments));
  }

  /** The command's name in upper case. */
  public String name() {
    return arguments.getFirst().toUpperCase(Locale.ROOT);
  }

  public void writeTo(RespWriter out) {
    out.array(arguments.size());
    arguments.forEach(argument -> out.bulk(argument.getBytes(ISO_8859_1)));
  }

  /** The command as it can be pasted into {@code redis-cli}. */
  @Override
  public String toString() {
    return arguments.stream()
        .map(word ->
            word.matches("[\\w:.+{}-]+") ? word : Printable.quote(word.getBytes(ISO_8859_1)))
        .collect(Collectors.joining(" "));
  }
}

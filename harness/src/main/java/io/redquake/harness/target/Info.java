package io.redquake.harness.target;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.Session;
import java.util.HashMap;
import java.util.Map;

/** A section of INFO. It is empty if the server denies that command. */
public record Info(Map<String, String> fields) {
  public static Info of(Session session, String section) {
    ReplyReader reply = session.attempt("INFO", section);
    return parse(reply.isError() ? "" : reply.text());
  }

  /** Lines of {@code name:value}, as CLUSTER INFO also has them. */
  public static Info parse(String text) {
    Map<String, String> fields = new HashMap<>();
    text.lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return new Info(fields);
  }

  /** Empty if there is no such field. */
  public String text(String name) {
    return fields.getOrDefault(name, "");
  }

  /** -1 if there is no such number. */
  public long number(String name) {
    return text(name).matches("[0-9]{1,18}") ? Long.parseLong(text(name)) : -1;
  }
}

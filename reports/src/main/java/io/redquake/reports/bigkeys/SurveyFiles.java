package io.redquake.reports.bigkeys;

import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import java.io.IOException;
import java.io.Writer;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** A survey for programs and spreadsheets, written key by key since there may be many. */
public final class SurveyFiles {
  private static final String CSV_HEADER =
      "key,type,elements,bytes,estimated,encoding,ttl_ms,severity,database,node,advice";

  private SurveyFiles() {}

  public static void json(Survey survey, Writer out) {
    try (JsonGenerator json = RunFiles.JSON.writerWithDefaultPrettyPrinter().createGenerator(out)) {
      json.writeStartObject()
          .writeNumberProperty("format", RunFiles.FORMAT)
          .writeStringProperty("source", survey.source())
          .writeBooleanProperty("complete", survey.complete())
          .writePOJOProperty("limits", survey.limits())
          .writeNumberProperty("scanned", survey.scanned())
          .writeNumberProperty("found", survey.found())
          .writeArrayPropertyStart("keys");
      survey.keys().forEach(key -> write(key, json));
      json.writeEndArray().writeArrayPropertyStart("prefixes");
      for (Survey.Group group : survey.byPrefix()) {
        totals(group, json).writeStringProperty("prefix", group.first().prefix()).writeEndObject();
      }
      json.writeEndArray().writeArrayPropertyStart("expiringTogether");
      for (Survey.Group group : survey.expiringTogether()) {
        totals(group, json)
            .writePOJOProperty("ttlMillis", group.first().ttlMillis())
            .writePOJOProperty(
                "keys", group.keys().stream().map(key -> key.name().shown()).toList())
            .writeEndObject();
      }
      json.writeEndArray().writeArrayPropertyStart("hotKeys");
      for (HotKey key : survey.hotKeys()) {
        named(key.name(), key.database(), json)
            .writeNumberProperty("uses", key.uses())
            .writeStringProperty("source", Show.word(key.source()))
            .writeEndObject();
      }
      json.writeEndArray().writePOJOProperty("notes", survey.notes()).writeEndObject();
    }
  }

  public static void csv(Survey survey, Writer out) throws IOException {
    out.write(CSV_HEADER + "\r\n");
    for (BigKey key : survey.keys()) {
      // A spreadsheet takes what begins with a quotation mark for text, never for a formula, a
      // number or a date; and in ASCII it cannot guess the encoding wrong.
      boolean harmless = key.name().shown().matches("[a-zA-Z]+[:_{][ -~]*");
      Stream<String> cells =
          Stream.of(
              cell(harmless ? key.name().shown() : key.name().quoted()),
              word(key.type()),
              Objects.toString(key.elements(), ""),
              Objects.toString(key.bytes(), ""),
              String.valueOf(key.estimated()),
              word(key.encoding()),
              Objects.toString(key.ttlMillis(), ""),
              severity(key),
              String.valueOf(key.database()),
              word(key.node()),
              cell(key.advice()));
      out.write(cells.collect(Collectors.joining(",", "", "\r\n")));
    }
  }

  static String severity(BigKey key) {
    return key.severe() ? "severe" : "big";
  }

  private static void write(BigKey key, JsonGenerator json) {
    named(key.name(), key.database(), json)
        .writeStringProperty("type", key.type())
        .writePOJOProperty("elements", key.elements())
        .writePOJOProperty("bytes", key.bytes())
        .writeBooleanProperty("estimated", key.estimated())
        .writePOJOProperty("encoding", key.encoding())
        .writePOJOProperty("ttlMillis", key.ttlMillis())
        .writeStringProperty("severity", severity(key))
        .writePOJOProperty("node", key.node().isEmpty() ? null : key.node())
        .writeStringProperty("advice", key.advice())
        .writeEndObject();
  }

  private static JsonGenerator named(KeyName name, long database, JsonGenerator json) {
    return json.writeStartObject()
        .writeStringProperty("key", name.shown())
        .writeStringProperty("keyBase64", name.base64())
        .writeNumberProperty("database", database);
  }

  private static JsonGenerator totals(Survey.Group group, JsonGenerator json) {
    return json.writeStartObject()
        .writeNumberProperty("count", group.keys().size())
        .writeNumberProperty("elements", group.elements())
        .writeNumberProperty("bytes", group.bytes());
  }

  private static String cell(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }

  /** A server chooses these, so they keep only what cannot begin a formula or another cell. */
  private static String word(@Nullable String text) {
    return Objects.toString(text, "").replaceAll("^-|[^\\w.:\\[\\]-]", "_");
  }
}

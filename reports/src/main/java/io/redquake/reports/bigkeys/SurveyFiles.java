package io.redquake.reports.bigkeys;

import io.redquake.reports.store.RunFiles;
import io.redquake.reports.text.Show;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultPrettyPrinter;

/** A survey for programs and spreadsheets, written key by key since there may be many. */
public final class SurveyFiles {
  private static final String CSV_HEADER =
      "key,type,elements,bytes,estimated,encoding,ttl_ms,severity,database,node,advice";

  private SurveyFiles() {}

  /** Without Jackson's data binding, which takes longer to start than a million keys to read. */
  public static void json(Survey survey, Writer out) {
    ObjectWriteContext indented =
        new ObjectWriteContext.Base() {
          @Override
          public PrettyPrinter getPrettyPrinter() {
            return new DefaultPrettyPrinter();
          }
        };
    try (JsonGenerator json = new JsonFactory().createGenerator(indented, out)) {
      json.writeStartObject()
          .writeNumberProperty("format", RunFiles.FORMAT)
          .writeStringProperty("source", survey.source())
          .writeBooleanProperty("complete", survey.complete())
          .writeNumberProperty("scanned", survey.scanned())
          .writeNumberProperty("found", survey.found());
      objects("keys", survey.keys(), json, key -> write(key, json));
      objects(
          "prefixes",
          survey.byPrefix(),
          json,
          group -> totals(group, json).writeStringProperty("prefix", group.first().prefix()));
      objects(
          "expiringTogether",
          survey.expiringTogether(),
          json,
          group -> {
            number("ttlMillis", group.first().ttlMillis(), totals(group, json));
            texts("keys", group.keys().stream().map(key -> key.name().shown()).toList(), json);
          });
      objects(
          "hotKeys",
          survey.hotKeys(),
          json,
          key ->
              named(key.name(), key.database(), json)
                  .writeNumberProperty("uses", key.uses())
                  .writeStringProperty("source", Show.word(key.source())));
      texts("notes", survey.notes(), json);
      json.writeEndObject();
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
    named(key.name(), key.database(), json).writeStringProperty("type", key.type());
    number("elements", key.elements(), json);
    number("bytes", key.bytes(), json);
    number("ttlMillis", key.ttlMillis(), json);
    json.writeBooleanProperty("estimated", key.estimated())
        .writeStringProperty("encoding", key.encoding())
        .writeStringProperty("severity", severity(key))
        .writeStringProperty("node", key.node().isEmpty() ? null : key.node())
        .writeStringProperty("advice", key.advice());
  }

  private static <T> void objects(
      String name, List<T> items, JsonGenerator json, Consumer<T> fields) {
    json.writeArrayPropertyStart(name);
    for (T item : items) {
      json.writeStartObject();
      fields.accept(item);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void texts(String name, List<String> texts, JsonGenerator json) {
    json.writeName(name).writeArray(texts.toArray(String[]::new), 0, texts.size());
  }

  private static void number(String name, @Nullable Long value, JsonGenerator json) {
    var _ =
        value == null
            ? json.writeNullProperty(name)
            : json.writeNumberProperty(name, value.longValue());
  }

  private static JsonGenerator named(KeyName name, long database, JsonGenerator json) {
    return json.writeStringProperty("key", name.shown())
        .writeStringProperty("keyBase64", name.base64())
        .writeNumberProperty("database", database);
  }

  private static JsonGenerator totals(Survey.Group group, JsonGenerator json) {
    return json.writeNumberProperty("count", group.keys().size())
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

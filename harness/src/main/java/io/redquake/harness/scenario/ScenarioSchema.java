package io.redquake.harness.scenario;

import io.redquake.reports.store.RunFiles;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The JSON Schema of scenarios, made from the questions that their readers ask. It has the keys,
 * choices and defaults in their usual spelling; units and limits are left to {@code validate}.
 */
public final class ScenarioSchema {
  /** Their defaults depend on other values, or on chance. */
  private static final Set<String> NO_FIXED_DEFAULT = Set.of("seed", "for");

  private final ObjectNode definitions = object();

  private ScenarioSchema() {}

  public static String json() {
    ObjectNode schema =
        object()
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "Redquake scenario")
            .put("type", "object");
    ScenarioSchema maker = new ScenarioSchema();
    schema.setAll(maker.keys(Probe.scenario(), ""));
    schema.set("definitions", maker.definitions);
    return RunFiles.JSON.writerWithDefaultPrettyPrinter().writeValueAsString(schema);
  }

  /** A mapping, or its shorthand's value alone, or nothing, or a list of those. */
  private ObjectNode section(Probe probe, String name, Settings.Section section) {
    ObjectNode one = object();
    Optional<Settings.Key> shorthand =
        probe.keys().stream().filter(key -> key.name().equals(section.shorthand())).findFirst();
    List<String> kinds = shorthand.map(Settings.Key::type).map(Type::choices).orElse(List.of());
    ArrayNode types = one.putArray("type").add("object").add("null");
    if (!section.shorthand().isEmpty()) {
      types.add("string").add("number");
    }
    one.setAll(kinds.isEmpty() ? keys(probe, "") : variants(probe, shorthand.orElseThrow(), kinds));
    return section.repeated() ? listOf(one, name) : one;
  }

  /** The reader takes one item for a list of one. */
  private ObjectNode listOf(ObjectNode item, String key) {
    String name = definitions.has(key) ? key + "-" + definitions.size() : key;
    definitions.set(name, item);
    ObjectNode reference = object().put("$ref", "#/definitions/" + name);
    ObjectNode list = object();
    list.putObject("if").put("type", "array");
    list.putObject("then").set("items", reference);
    return list.set("else", reference);
  }

  /** A mapping whose other keys depend on the value of one, as a fault's do on its kind. */
  private ObjectNode variants(Probe probe, Settings.Key selector, List<String> kinds) {
    ObjectNode schema = object();
    schema.putObject("properties").set(selector.name(), value(selector));
    ArrayNode cases = schema.putArray("allOf");
    ObjectNode alone = cases.addObject();
    alone.putObject("if").putArray("type").add("string").add("number");
    kinds.forEach(alone.putObject("then").putArray("enum")::add);
    String ifAbsent = Objects.requireNonNullElse(selector.fallback(), WorkloadSpec.OWN);
    if (!kinds.contains(ifAbsent)) {
      schema.putArray("required").add(selector.name());
    }
    for (String kind : kinds) {
      ObjectNode variant = cases.addObject();
      ObjectNode condition = variant.putObject("if");
      condition.putObject("properties").putObject(selector.name()).put("const", kind);
      if (!kind.equals(ifAbsent)) {
        condition.putArray("required").add(selector.name());
      }
      variant.set("then", keys(probe.with(selector.name(), kind), selector.name()));
    }
    return schema;
  }

  /** Every key that is asked for, under any choice that a key other than the selector offers. */
  private ObjectNode keys(Probe start, String selector) {
    Probe whole = start.completed();
    Map<String, JsonNode> properties = new LinkedHashMap<>();
    Stream.concat(Stream.of(whole), otherChoices(whole, selector))
        .forEach(probe -> {
          for (Settings.Key key : probe.keys()) {
            properties.computeIfAbsent(
                key.name(), name -> name.equals(selector) ? object() : property(probe, key));
          }
        });
    ObjectNode schema = object();
    schema.putObject("properties").setAll(properties);
    whole.keys().stream()
        .filter(key -> key.required() && !key.name().equals(selector))
        .forEach(key -> schema.withArrayProperty("required").add(key.name()));
    return schema.put("additionalProperties", false);
  }

  private static Stream<Probe> otherChoices(Probe whole, String selector) {
    return whole.keys().stream()
        .filter(key -> !key.name().equals(selector))
        .flatMap(key -> choices(key).stream().map(choice -> whole.with(key.name(), choice)))
        .map(Probe::completed);
  }

  private static List<String> choices(Settings.Key key) {
    return key.type() == null ? List.of() : key.type().choices();
  }

  private ObjectNode property(Probe probe, Settings.Key key) {
    return key.section() == null
        ? value(key)
        : section(probe.enter(key.name()), key.name(), key.section());
  }

  private static ObjectNode value(Settings.Key key) {
    ObjectNode schema = object();
    Type<?> type = key.type();
    if (type == null) {
      return schema;
    }
    boolean isFlag = type.equals(Type.FLAG);
    if (isFlag) {
      schema.putArray("enum").add(true).add(false).add("yes").add("no").add("on").add("off");
    } else if (type.choices().isEmpty()) {
      schema.put("description", type.description());
      schema.putArray("type").add("string").add("number").add("boolean");
    } else {
      type.choices().forEach(schema.putArray("enum")::add);
    }
    String fallback = key.fallback();
    if (fallback == null || NO_FIXED_DEFAULT.contains(key.name())) {
      return schema;
    }
    return isFlag
        ? schema.put("default", Boolean.parseBoolean(fallback))
        : schema.put("default", fallback);
  }

  private static ObjectNode object() {
    return RunFiles.JSON.createObjectNode();
  }
}

package io.redquake.harness.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.UsageException;
import java.io.ByteArrayInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Reads YAML into nodes that keep their line and their text as typed, and writes it back. */
final class Yaml {
  static final int MAX_BYTES = 2 << 20;
  private static final int MAX_DEPTH = 32;
  private static final int MAX_EXPANDED = 8 << 20;

  /** What a value counts for beside its text. */
  private static final int SIZE_OF_A_VALUE = 32;

  private static final String NO_BREAK_SPACE = "\u00a0";
  private static final Set<String> NOTHING = Set.of("~", "null", "Null", "NULL");

  /** An anchored value, and the size that an alias of it stands for. */
  private record Anchored(Node node, int size) {}

  private final Parser parser;
  private final IntFunction<String> originOfLine;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private int size;

  private Yaml(byte[] text, IntFunction<String> originOfLine) {
    LoadSettings settings = LoadSettings.builder().build();
    StreamReader reader =
        new StreamReader(settings, new YamlUnicodeReader(new ByteArrayInputStream(text)));
    this.parser = new ParserImpl(settings, reader);
    this.originOfLine = originOfLine;
  }

  static Node read(byte[] text, IntFunction<String> originOfLine) {
    try {
      return new Yaml(text, originOfLine).document();
    } catch (MarkedYamlEngineException e) {
      // Not the library's whole message: it quotes the line, which may hold a password.
      int line = e.getProblemMark().map(Mark::getLine).orElse(0) + 1;
      List<String> lines = new String(text, UTF_8).lines().limit(line).toList();
      for (int suspect = lines.size(); suspect > Math.max(0, line - 2); suspect--) {
        if (lines.get(suspect - 1).contains(NO_BREAK_SPACE)) {
          throw noBreakSpace(originOfLine.apply(suspect));
        }
      }
      throw new UsageException(originOfLine.apply(line) + ": not valid YAML: " + e.getProblem());
    } catch (YamlEngineException e) {
      boolean badEncoding = e.getCause() instanceof CharacterCodingException;
      throw new UsageException(
          originOfLine.apply(1)
              + (badEncoding
                  ? ": the file's encoding is not UTF-8; save it as UTF-8"
                  : ": not valid YAML: " + e.getMessage()));
    }
  }

  /** Writes maps, lists and strings. */
  static String write(Object plain) {
    DumpSettings settings =
        DumpSettings.builder()
            .setDefaultFlowStyle(FlowStyle.BLOCK)
            .setSchema(new FailsafeSchema())
            .setSplitLines(false)
            .setDereferenceAliases(true)
            .build();
    return new Dump(settings).dumpToString(plain);
  }

  private Node document() {
    Node root = new Node.Scalar(originOfLine.apply(1), "");
    parser.next();
    while (parser.next().getEventId() == Event.ID.DocumentStart) {
      Node document = value(0);
      if (!document.isBlank()) {
        if (!root.isBlank()) {
          throw document.problem("a second YAML document begins here; a file holds one scenario");
        }
        root = document;
      }
      parser.next();
    }
    return root;
  }

  private Node value(int depth) {
    NodeEvent event = (NodeEvent) parser.next();
    String origin = originOfLine.apply(event.getStartMark().map(Mark::getLine).orElse(0) + 1);
    if (depth > MAX_DEPTH) {
      throw new UsageException(origin + ": values are nested more than " + MAX_DEPTH + " deep");
    }
    if (event instanceof AliasEvent alias) {
      Anchored anchored = anchors.get(alias.getAlias().getValue());
      if (anchored == null) {
        // Not its name, which may be a password.
        throw new UsageException(
            origin
                + ": this alias has no anchor before it; put quotes around a value that begins with *");
      }
      count(anchored.size(), origin);
      return anchored.node();
    }
    int sizeBefore = size;
    count(
        SIZE_OF_A_VALUE + (event instanceof ScalarEvent text ? text.getValue().length() : 0),
        origin);
    Node node =
        switch (event.getEventId()) {
          case SequenceStart -> sequence(origin, depth);
          case MappingStart -> mapping(origin, depth);
          default -> scalar(origin, (ScalarEvent) event);
        };
    event
        .getAnchor()
        .ifPresent(name -> anchors.put(name.getValue(), new Anchored(node, size - sizeBefore)));
    return node;
  }

  private static Node scalar(String origin, ScalarEvent event) {
    String text = event.getValue();
    if (event.getTag().filter(tag -> !tag.startsWith(Tag.PREFIX)).isPresent()) {
      throw new UsageException(
          origin + ": YAML reads a word that begins with ! as a tag; put quotes around the value");
    }
    if (!event.isPlain()) {
      return new Node.Scalar(origin, text);
    }
    // Text copied from a web page has these. YAML takes them for letters; only quotes keep them.
    if (text.startsWith(NO_BREAK_SPACE) || text.contains(":" + NO_BREAK_SPACE)) {
      throw noBreakSpace(origin);
    }
    return new Node.Scalar(
        origin, NOTHING.contains(text) ? "" : text.replace(NO_BREAK_SPACE, " ").strip());
  }

  private static UsageException noBreakSpace(String origin) {
    return new UsageException(
        origin + ": this line has a no-break space (U+00A0); replace it with a plain space");
  }

  private Node sequence(String origin, int depth) {
    List<Node> items = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(value(depth + 1));
    }
    parser.next();
    return new Node.Sequence(origin, items);
  }

  private Node mapping(String origin, int depth) {
    Map<String, Node> entries = new LinkedHashMap<>();
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      Node key = value(depth + 1);
      String name = key.asText("a key");
      // The key's line, since a block's own first line is the one after it.
      if (entries.put(name, value(depth + 1).from(key.origin())) != null) {
        throw key.problem("'" + name + "' is given twice");
      }
    }
    parser.next();
    Node merged = entries.remove("<<");
    if (merged != null) {
      merged.asList().forEach(other -> other.asMap("<<").forEach(entries::putIfAbsent));
    }
    return new Node.Mapping(origin, entries);
  }

  private void count(int more, String origin) {
    size += more;
    if (size > MAX_EXPANDED) {
      throw new UsageException(origin + ": the scenario is larger than 8 MB, aliases included");
    }
  }
}

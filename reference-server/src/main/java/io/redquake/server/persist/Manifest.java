package io.redquake.server.persist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.Printable;
import io.redquake.protocol.resp.QuotedWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that make up an append-only log: a base, then increments in the order of writing. */
record Manifest(@Nullable Part base, List<Part> increments) {
  static final Manifest EMPTY = new Manifest(null, List.of());

  record Part(String name, long sequence) {}

  List<Part> parts() {
    return Stream.concat(Stream.ofNullable(base), increments.stream()).toList();
  }

  Part nextBase(String logName, boolean asDump) {
    long sequence = base == null ? 1 : base.sequence() + 1;
    return new Part(logName + "." + sequence + ".base." + (asDump ? "rdb" : "aof"), sequence);
  }

  Part nextIncrement(String logName) {
    long sequence = increments.isEmpty() ? 1 : increments.getLast().sequence() + 1;
    return new Part(logName + "." + sequence + ".incr.aof", sequence);
  }

  Manifest with(Part increment) {
    return new Manifest(base, Stream.concat(increments.stream(), Stream.of(increment)).toList());
  }

  void write(Path file) throws IOException {
    StringBuilder text = new StringBuilder(base == null ? "" : line(base, 'b'));
    increments.forEach(increment -> text.append(line(increment, 'i')));
    Path draft = DurableFiles.draftOf(file);
    DurableFiles.write(draft, target -> target.write(text.toString().getBytes(UTF_8)));
    DurableFiles.publish(draft, file);
  }

  private static String line(Part part, char type) {
    String name =
        part.name().matches("[\\w.-]+")
            ? part.name()
            : Printable.quote(part.name().getBytes(UTF_8));
    return "file " + name + " seq " + part.sequence() + " type " + type + "\n";
  }

  static Manifest read(Path file) throws IOException {
    Part base = null;
    List<Part> increments = new ArrayList<>();
    long offset = 0;
    for (String line : Files.readString(file, ISO_8859_1).split("(?<=\n)", -1)) {
      if (!line.isBlank() && !line.startsWith("#")) {
        Map<String, String> fields = fields(line);
        String name = new String(fields.getOrDefault("file", "").getBytes(ISO_8859_1), UTF_8);
        String sequence = fields.getOrDefault("seq", "");
        String type = fields.getOrDefault("type", "");
        if (!isPlainName(name)
            || !sequence.matches("[0-9]{1,18}")
            || !type.matches(base == null ? "[bih]" : "[ih]")) {
          throw new DamagedFileException(file, "Invalid line", offset);
        }
        Part part = new Part(name, Long.parseLong(sequence));
        if (type.equals("b")) {
          base = part;
        } else if (type.equals("i")) {
          if (!increments.isEmpty() && increments.getLast().sequence() >= part.sequence()) {
            throw new DamagedFileException(file, "Files out of order", offset);
          }
          increments.add(part);
        }
      }
      offset += line.length();
    }
    if (base == null && increments.isEmpty()) {
      throw new DamagedFileException(file, "No file is listed", offset);
    }
    return new Manifest(base, List.copyOf(increments));
  }

  /** Whether {@code name} names a file in a folder, and no path to elsewhere. */
  static boolean isPlainName(String name) {
    return name.matches("[^/\\\\\\x00]+") && !name.equals(".") && !name.equals("..");
  }

  private static Map<String, String> fields(String line) {
    List<String> words = QuotedWords.split(line);
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; words != null && i + 1 < words.size(); i += 2) {
      fields.put(words.get(i).toLowerCase(Locale.ROOT), words.get(i + 1));
    }
    return fields;
  }
}

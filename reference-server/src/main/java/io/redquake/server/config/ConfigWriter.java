package io.redquake.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.resp.Printable;
import io.redquake.server.base.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** CONFIG REWRITE: brings a file up to date, and keeps its comments and order. */
public final class ConfigWriter {
  private ConfigWriter() {}

  public static void rewrite(Config config, Path link) throws IOException {
    Path file = link.toRealPath();
    Set<Setting<?>> written = new HashSet<>();
    List<String> lines = new ArrayList<>();
    for (String line : ConfigLoader.readLines(file)) {
      Setting<?> setting = config.find(line.strip().split("\\s", 2)[0]);
      if (setting == null) {
        lines.add(line);
      } else if (written.add(setting)) {
        lines.add(line(setting));
      }
    }
    for (Setting<?> setting : config.all().values()) {
      if (!setting.isDefault() && written.add(setting)) {
        lines.add(line(setting));
      }
    }
    // A copy has the file's permissions, which may guard a password.
    Path draft = file.resolveSibling(file.getFileName() + ".tmp");
    Files.copy(
        file, draft, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
    Files.write(
        draft, lines, ISO_8859_1, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private static String line(Setting<?> setting) {
    String text = setting.text();
    boolean plain = text.matches(setting.takesManyWords() ? "[\\w./:* -]++" : "[\\w./:*-]++");
    return setting.name() + " " + (plain ? text : Printable.quote(Slice.of(text).bytes()));
  }
}

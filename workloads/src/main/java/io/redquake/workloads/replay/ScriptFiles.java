package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scripts that the user names, by the hashes under which a capture may call them. */
final class ScriptFiles {
  private static final long MOST_BYTES = 16 << 20;

  /** {@code source} has one character for each byte. */
  record Script(Path file, String sha, String source) {}

  private final Map<String, Script> bySha = new HashMap<>();
  private final Map<Path, Node> neverCalled = new LinkedHashMap<>();
  private final Map<String, Script> called = new HashMap<>();

  ScriptFiles(Settings parameters) {
    List<String> paths = new ArrayList<>();
    for (Node name : parameters.node("scripts").map(Node::asList).orElse(List.of())) {
      Path file = parameters.file(name.asText("scripts"));
      String saved = contentOf(file, name);
      // An editor or a checkout may have changed what the application sent, and so its hash.
      for (String text :
          List.of(saved, saved.replaceFirst("^\u00ef\u00bb\u00bf", "").replace("\r\n", "\n"))) {
        for (String source :
            List.of(text, text.stripTrailing(), text.strip(), text.stripTrailing() + "\n")) {
          bySha.put(sha(source), new Script(file, sha(source), source));
        }
      }
      neverCalled.put(file, name);
      paths.add(file.toString());
    }
    parameters.resolveAs("scripts", paths.isEmpty() ? null : paths);
  }

  /** Null unless the command calls one of them. */
  @Nullable Script calledBy(Logged command) {
    if (bySha.isEmpty() || !command.callsScript() || !command.name().startsWith("EVAL")) {
      return null;
    }
    String word = command.words().get(1);
    return bySha.get(
        command.name().startsWith("EVALSHA") ? word.toLowerCase(Locale.ROOT) : sha(word));
  }

  void notice(Traffic.Unit unit) {
    for (Traffic.Call call : unit.calls()) {
      Script script = calledBy(call.command);
      if (script != null) {
        called.put(script.sha(), script);
        neverCalled.remove(script.file());
      }
    }
  }

  /** A file that differs by one letter would silently have no effect. */
  void requireAllCalled() {
    neverCalled.forEach((file, name) -> {
      throw name.problem(
          "the capture never runs " + file + "; its text must be what the application sent");
    });
  }

  Collection<Script> called() {
    return called.values();
  }

  private static String contentOf(Path file, Node name) {
    try {
      if (!Files.isRegularFile(file) || Files.size(file) > MOST_BYTES) {
        throw name.problem(file + " must be a file of 16 MB at most");
      }
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw name.problem(file + " cannot be read (" + e.getClass().getSimpleName() + ")");
    }
  }

  private static String sha(String source) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(ISO_8859_1)));
    } catch (NoSuchAlgorithmException everyJvmHasIt) {
      throw new IllegalStateException(everyJvmHasIt);
    }
  }
}

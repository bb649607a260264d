package io.redquake.workloads.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.script.Sha1;
import io.redquake.workloads.settings.Node;
import io.redquake.workloads.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scripts that the user names, by the hashes under which a capture may call them. */
final class ScriptFiles {
  private static final long MOST_BYTES = 16 << 20;
  private static final int MOST_HASHES_SHOWN = 3;

  /** {@code source} has one character for each byte. */
  record Script(String sha, String source) {
    static Script of(String source) {
      return new Script(Sha1.hex(source.getBytes(ISO_8859_1)), source);
    }
  }

  /** A file, by the hash of its content as it is saved, and those that it may have had. */
  private record Named(Node setting, Path file, String sha, Set<String> hashes) {}

  private final Map<String, Script> bySha = new HashMap<>();
  private final List<Named> named = new ArrayList<>();
  private final Set<String> called = new HashSet<>();
  private final Set<String> calledWithoutFile = new LinkedHashSet<>();

  ScriptFiles(Settings parameters) {
    for (Node name : parameters.node("scripts").map(Node::asList).orElse(List.of())) {
      Path file = parameters.file(name.asText("scripts"));
      String saved = contentOf(file, name);
      if (saved.startsWith("#!lua name=")) {
        throw name.problem(
            file + " is a function library; leave it out, since FCALL is sent as its effects");
      }
      Map<String, Script> forms = formsOf(saved);
      bySha.putAll(forms);
      named.add(new Named(name, file, Script.of(saved).sha(), forms.keySet()));
    }
    parameters.resolveAs(
        "scripts", isEmpty() ? null : named.stream().map(one -> one.file().toString()).toList());
  }

  boolean isEmpty() {
    return named.isEmpty();
  }

  /** Null unless the command calls one of them. */
  @Nullable Script calledBy(Logged command) {
    return bySha.get(hashIn(command));
  }

  void notice(Logged command) {
    String hash = hashIn(command);
    if (bySha.containsKey(hash)) {
      called.add(hash);
    } else if (calledWithoutFile.size() < MOST_HASHES_SHOWN && hash.matches("[0-9a-f]{40}")) {
      calledWithoutFile.add(hash);
    }
  }

  /**
   * A file that differs by one letter would silently have no effect. One that is not called is
   * harmless only if every script that is called has its file.
   */
  void requireNoneMistaken() {
    for (Named one : named) {
      if (!calledWithoutFile.isEmpty() && Collections.disjoint(one.hashes(), called)) {
        throw one.setting()
            .problem(
                ("the capture calls no script with the text of %s (SHA-1 %s), but some that have no"
                        + " file, such as %s. Save the text exactly as the application sends it, or"
                        + " leave the file out")
                    .formatted(one.file(), one.sha(), String.join(", ", calledWithoutFile)));
      }
    }
  }

  /** Empty unless there are files, and the command is a kind of EVAL. */
  private String hashIn(Logged command) {
    if (isEmpty() || !command.callsScript() || !command.name().startsWith("EVAL")) {
      return "";
    }
    return command.name().startsWith("EVALSHA")
        ? command.words().get(1).toLowerCase(Locale.ROOT)
        : Sha1.hex(command.bytes(1));
  }

  /** An editor or a checkout may have changed what the application sent, and so its hash. */
  private static Map<String, Script> formsOf(String saved) {
    return Stream.of(saved, saved.replaceFirst("^\u00ef\u00bb\u00bf", "").replace("\r\n", "\n"))
        .flatMap(text ->
            Stream.of(text, text.stripTrailing(), text.strip(), text.stripTrailing() + "\n"))
        .distinct()
        .map(Script::of)
        .collect(Collectors.toMap(Script::sha, script -> script));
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
}

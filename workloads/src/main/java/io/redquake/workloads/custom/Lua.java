package io.redquake.workloads.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.kit.Routine;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A user's script, or one function of a user's library.
 *
 * @param function the function's name in the library; empty if the source is a script's body
 */
record Lua(String source, Routine.Via via, String function) {
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final String PREFIX = "${" + Variables.PREFIX + "}";
  private static final Pattern LIBRARY_NAME =
      Pattern.compile("\\A(#![^\\n]*\\bname=)\\S+([^\\n]*\\n)");

  static Lua read(Settings settings, Routine.Via via) {
    Optional<String> file = settings.find("file", Type.TEXT);
    Optional<String> inline = settings.find("source", Type.TEXT);
    if (file.isPresent() && inline.isPresent()) {
      throw settings.problem("source", "give 'file' or 'source', not both");
    }
    String source =
        file.map(name -> readFile(settings, name))
            .or(() -> inline)
            .orElseThrow(() -> settings.missing("file", "a Lua file, unless 'source' is given"));
    settings.resolveAs("file", null);
    settings.resolveAs("source", source);
    boolean isLibrary = LIBRARY_NAME.matcher(source).find();
    if (isLibrary && via == Routine.Via.SCRIPT) {
      throw settings.problem(
          "file", "this is a function library; call it with 'function', not 'script'");
    }
    return new Lua(source, via, isLibrary ? settings.require("name", Type.TEXT) : "");
  }

  /** The source as the server gets it, but for a function's wrapping. */
  String sourceFor(String keyPrefix) {
    StringBuilder escaped = new StringBuilder();
    keyPrefix
        .chars()
        .forEach(c ->
            escaped.append(c < ' ' || "\\'\"".indexOf(c) >= 0 ? "\\%03d".formatted(c) : (char) c));
    return source.replace(PREFIX, escaped);
  }

  Routine routine(WorkloadContext context) {
    String text = sourceFor(context.keyPrefix());
    if (function.isEmpty()) {
      return Routine.of(via, context, text);
    }
    String library = Routine.uniqueName(context);
    String renamed =
        LIBRARY_NAME
            .matcher(
                text.replaceAll("\\b(redis|server)\\.register_function\\b", "redquake_register"))
            .replaceFirst("$1" + library + "$2" + registrar(library + "_"));
    return Routine.library(renamed, library, library + "_" + function);
  }

  /** Registers functions under names of the run's own. It has no line end, to keep line numbers. */
  private static String registrar(String namePrefix) {
    return ("local function redquake_register(a, b) if b then redis.register_function('%1$s' .. a, b)"
            + " else a.function_name = '%1$s' .. a.function_name redis.register_function(a) end end ")
        .formatted(namePrefix);
  }

  private static String readFile(Settings settings, String name) {
    try (InputStream input = Files.newInputStream(settings.file(name))) {
      byte[] bytes = input.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw settings.problem("file", "the Lua file " + name + " is larger than 1MB");
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      // Editors on Windows add both, and neither Lua nor a shebang line takes them.
      return text.replaceFirst("\\A\uFEFF", "").replace("\r\n", "\n");
    } catch (NoSuchFileException e) {
      throw settings.problem("file", "there is no Lua file " + e.getFile());
    } catch (CharacterCodingException e) {
      throw settings.problem("file", "the Lua file " + name + " is not UTF-8");
    } catch (IOException | InvalidPathException e) {
      throw settings.problem("file", "cannot read the Lua file " + name + ": " + e.getMessage());
    }
  }
}

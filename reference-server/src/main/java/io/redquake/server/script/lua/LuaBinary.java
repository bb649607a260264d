package io.redquake.server.script.lua;

import io.redquake.server.base.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/** Lua's shared library, which has to be unpacked from its jar to be loaded. */
final class LuaBinary {
  private static @Nullable SymbolLookup loaded;

  private LuaBinary() {}

  /** A failure, such as a full disk, is an error for the script; the next one tries again. */
  static synchronized SymbolLookup load() {
    if (loaded == null) {
      try {
        loaded = unpack();
      } catch (IOException | IllegalArgumentException | IllegalCallerException e) {
        throw new CommandException(
            "ERR Lua cannot be loaded through %s: %s"
                .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()));
      }
    }
    return loaded;
  }

  private static SymbolLookup unpack() throws IOException {
    String architecture = System.getProperty("os.arch");
    String name =
        System.mapLibraryName(
            switch (architecture) {
              case "amd64", "x86_64" -> "lua5164";
              case "aarch64" -> "lua51arm64";
              default -> throw new IOException("there is no build for " + architecture);
            });
    try (InputStream packed = LuaBinary.class.getResourceAsStream("/" + name)) {
      Path file = Files.createTempFile("redquake-", name);
      try {
        Files.copy(packed, file, StandardCopyOption.REPLACE_EXISTING);
        return SymbolLookup.libraryLookup(file, Arena.global());
      } finally {
        // At once, since a server that is killed cleans nothing up.
        boolean _ = file.toFile().delete();
      }
    }
  }
}

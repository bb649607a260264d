package io.redquake.server.persist;

import io.redquake.server.persist.Manifest.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder of a log, and the manifest that is on disk there. */
final class LogFolder {
  private final Path folder;
  private final String logName;
  private final Pattern partName;
  private Manifest manifest;

  /** Reads the manifest if there is one, and changes nothing. */
  LogFolder(PersistSettings settings) throws IOException {
    folder = settings.logFolder();
    logName = settings.singleLogFile().getFileName().toString();
    partName =
        Pattern.compile(
            "(temp-)?" + Pattern.quote(logName) + "\\.(\\d{1,18})\\.(base|incr)\\.(aof|rdb)");
    manifest = Files.exists(manifestFile()) ? Manifest.read(manifestFile()) : Manifest.EMPTY;
    if (isEmpty()) {
      refuseUnlistedWrites();
    }
  }

  /** A new log would start at the same names, and overwrite them. */
  private void refuseUnlistedWrites() throws IOException {
    for (Path file : files()) {
      Matcher name = partName.matcher(file.getFileName().toString());
      if (name.matches() && name.group(1) == null) {
        boolean first = name.group(2).equals("1");
        if (!first || (name.group(3).equals("incr") && Files.size(file) > 0)) {
          throw new DamagedFileException(
              manifestFile(), "It is missing, but " + file + " is there");
        }
      }
    }
  }

  boolean isEmpty() {
    return manifest.parts().isEmpty();
  }

  Manifest manifest() {
    return manifest;
  }

  Path path(Part part) {
    return folder.resolve(part.name());
  }

  Part nextBase(boolean asDump) {
    return manifest.nextBase(logName, asDump);
  }

  Part nextIncrement() {
    return manifest.nextIncrement(logName);
  }

  /** Creates an empty file that survives a power cut. */
  LogFile create(Path file) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(folder);
      DurableFiles.syncFolderOf(folder);
    }
    Files.deleteIfExists(file);
    Files.createFile(file);
    DurableFiles.syncFolderOf(file);
    return new LogFile(file);
  }

  void commit(Manifest next) throws IOException {
    next.write(manifestFile());
    manifest = next;
  }

  long sizeOf(List<Part> parts) throws IOException {
    long bytes = 0;
    for (Part part : parts) {
      bytes += Files.size(path(part));
    }
    return bytes;
  }

  /** The files that rewrites have replaced. Their names are never used again. */
  List<Path> obsoleteFiles() throws IOException {
    Part base = manifest.base();
    List<Part> increments = manifest.increments();
    long firstBase = base == null ? 0 : base.sequence();
    long firstIncrement = increments.isEmpty() ? 0 : increments.getFirst().sequence();
    List<Path> obsolete = new ArrayList<>();
    for (Path file : files()) {
      Matcher name = partName.matcher(file.getFileName().toString());
      if (name.matches()
          && Long.parseLong(name.group(2))
              < (name.group(3).equals("base") ? firstBase : firstIncrement)
          && manifest.parts().stream().noneMatch(part -> path(part).equals(file))) {
        obsolete.add(file);
      }
    }
    return obsolete;
  }

  private List<Path> files() throws IOException {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  private Path manifestFile() {
    return folder.resolve(logName + ".manifest");
  }
}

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
  /** A file that is named like a part of this log. */
  private record Found(Path file, boolean draft, boolean base, long sequence) {}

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
  }

  /**
   * Throws if the manifest is missing or has lost a line. Loading would pass over the files that it
   * fails to list, and the next rewrite would overwrite them.
   */
  void refuseUnlistedData() throws IOException {
    List<Found> unlisted = unlistedFiles().stream().filter(found -> !found.draft()).toList();
    Part base = manifest.base();
    // A crash between a base and its manifest leaves that base, and perhaps its increment.
    boolean cutShort =
        unlisted.stream()
            .anyMatch(found -> found.base() && base != null && found.sequence() > base.sequence());
    for (Found found : unlisted) {
      boolean missed =
          found.base()
              ? base == null && (!isEmpty() || found.sequence() > 1)
              : !cutShort
                  && found.sequence() >= nextIncrement().sequence()
                  && Files.size(found.file()) > 0;
      if (missed) {
        String problem = isEmpty() ? "It is missing, but %s is there" : "It does not list %s";
        throw new DamagedFileException(manifestFile(), problem.formatted(found.file()));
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

  /** In the order of loading. */
  List<Path> listedFiles() {
    return manifest.parts().stream().map(this::path).toList();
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
    return unlistedFiles().stream()
        .filter(found -> found.sequence() < (found.base() ? firstBase : firstIncrement))
        .map(Found::file)
        .toList();
  }

  private List<Found> unlistedFiles() throws IOException {
    List<Path> listed = listedFiles();
    List<Found> unlisted = new ArrayList<>();
    for (Path file : files()) {
      Matcher name = partName.matcher(file.getFileName().toString());
      if (name.matches() && !listed.contains(file)) {
        long sequence = Long.parseLong(name.group(2));
        unlisted.add(
            new Found(file, name.group(1) != null, name.group(3).equals("base"), sequence));
      }
    }
    return unlisted;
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

package io.redquake.server.persist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurableFilesTest {
  /** A zip file stands in for Windows: it is not POSIX, and refuses a channel on a folder. */
  @Test
  void aFileIsPublishedWhereFoldersCannotBeOpened(@TempDir Path folder) throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("a.zip"), Map.of("create", true))) {
      Path file = Files.createDirectory(zip.getPath("data")).resolve("dump.rdb");
      assertThatThrownBy(() -> FileChannel.open(file.getParent())).isInstanceOf(IOException.class);

      DurableFiles.publish(Files.writeString(DurableFiles.draftOf(file), "whole"), file);
      assertThat(Files.readString(file)).isEqualTo("whole");
    }
  }
}

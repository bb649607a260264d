package io.redquake.server.persist;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.server.config.Config;
import io.redquake.server.store.Keyspace;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageJobTest {
  @Test
  void anErrorWhileWritingIsAFailure(@TempDir Path folder) {
    ImageFormat broken =
        _ -> {
          throw new LinkageError("thrown by the test");
        };
    Keyspace keyspace = new Keyspace(new Config());
    ImageJob job =
        new ImageJob(
            keyspace, folder.resolve("draft"), folder.resolve("file"), broken, 0, () -> {});
    job.finish();

    assertThat(job.failure()).contains("thrown by the test");
    assertThat(folder).isEmptyDirectory();
  }
}

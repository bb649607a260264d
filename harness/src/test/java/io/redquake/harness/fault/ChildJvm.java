package io.redquake.harness.fault;

import io.redquake.harness.target.LogTail;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** For tests of what only a whole process shows: its environment, and how it takes signals. */
final class ChildJvm {
  private ChildJvm() {}

  /** Its home and temporary folder are {@code folder}, and its output goes to a file there. */
  static ProcessBuilder of(Path folder, String mainClass, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Duser.home=" + folder,
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                mainClass));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile());
  }

  static String output(Path folder) {
    return LogTail.of(folder.resolve("output"), 200);
  }
}

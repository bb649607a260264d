package io.redquake.harness.ci;

import io.redquake.harness.Cli;
import io.redquake.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Runs the scripts of the files in {@code ci} in a folder, with {@code redquake} on the path. */
record Shell(Path folder) {

  static Shell in(Path folder) throws IOException {
    Shell shell = new Shell(folder);
    String java =
        Cli.inOwnProcess(shell.log()).command().stream()
            .map(word -> "'" + word + "'")
            .collect(Collectors.joining(" "));
    Files.createDirectories(shell.redquake().getParent());
    Files.writeString(shell.redquake(), "#!/bin/sh\nexec " + java + " \"$@\"\n");
    Files.setPosixFilePermissions(shell.redquake(), PosixFilePermissions.fromString("rwx------"));
    return shell;
  }

  static Path file(String name) {
    return Programs.projectRoot().resolve("ci").resolve(name);
  }

  /** The last document in a YAML file. */
  static JsonNode yaml(String name) {
    String text = Cli.read(file(name));
    return YAMLMapper.shared().readTree(text.substring(text.lastIndexOf("\n---\n") + 1));
  }

  Path redquake() {
    return folder.resolve("bin/redquake");
  }

  Path log() {
    return folder.resolve("log");
  }

  Process start(Map<String, String> variables, List<String> command) throws IOException {
    ProcessBuilder process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()));
    process.environment().putAll(variables);
    process
        .environment()
        .merge(
            "PATH",
            redquake().getParent().toString(),
            (old, bin) -> bin + File.pathSeparator + old);
    return process.start();
  }

  int run(Map<String, String> variables, String... command)
      throws IOException, InterruptedException {
    return start(variables, List.of(command)).waitFor();
  }

  String output() {
    return Cli.read(log());
  }
}

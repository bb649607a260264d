package io.redquake.harness.cli;

import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

@Command(
    name = BigKeysCommand.NAME,
    description = "Find big and hot keys, on a running server or in a dump file.")
final class BigKeysCommand extends Subcommand {
  static final String NAME = "bigkeys";

  @Option(
      names = "--set",
      paramLabel = "target.KEY=VALUE",
      description = "A target's ca, cert, key or protocol.")
  Map<String, String> targetSettings = new HashMap<>();

  @Spec
  void addFlags(CommandSpec command) {
    for (BigKeysFlag flag : BigKeysFlag.values()) {
      command.addOption(
          OptionSpec.builder(flag.option)
              .type(String.class)
              .paramLabel(flag.label)
              .description(flag.description())
              .build());
    }
  }

  @Override
  public Integer call() throws IOException {
    ParseResult parsed = spec.commandLine().getParseResult();
    Map<BigKeysFlag, String> given = new EnumMap<>(BigKeysFlag.class);
    for (BigKeysFlag flag : BigKeysFlag.values()) {
      if (parsed.hasMatchedOption(flag.option)) {
        given.put(flag, parsed.matchedOption(flag.option).getValue());
      }
    }
    return new BigKeysSearch(given, targetSettings, parsed.originalArgs())
        .run(main, out(), spec.commandLine().getErr());
  }
}

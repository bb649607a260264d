package io.redquake.workloads.kit;

import io.redquake.protocol.resp.RespWriter;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A call of one command, whose arguments are as {@link RespWriter#command} takes them. */
public abstract class Command extends Call {
  private static final int DESCRIBED_ARGUMENTS = 6;

  private final Object[] arguments;

  protected Command(Client client, Object... arguments) {
    super(client);
    this.arguments = arguments;
  }

  @Override
  protected final int write(RespWriter out) {
    out.command(arguments);
    return 1;
  }

  @Override
  protected String describe() {
    return Stream.of(arguments)
            .limit(DESCRIBED_ARGUMENTS)
            .map(each -> each instanceof byte[] bytes ? "<" + bytes.length + " bytes>" : "" + each)
            .collect(Collectors.joining(" "))
        + (arguments.length > DESCRIBED_ARGUMENTS ? " ..." : "");
  }
}

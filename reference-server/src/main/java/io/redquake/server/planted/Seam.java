package io.redquake.server.planted;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.Server;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Command;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;

/** What a bug works with: it wraps handlers, rolls dice, runs commands and rewrites replies. */
final class Seam {
  /** Runs in the place of a command's handler. */
  interface Around {
    void handle(Call call, Command.Handler real);
  }

  private final Server server;
  private final double rate;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Client helper;

  Seam(Server server, double rate) {
    this.server = server;
    this.rate = rate;
    helper = server.clients().internal();
  }

  Server server() {
    return server;
  }

  /** Wraps commands, but not for the loading of the log or for the bug's own commands. */
  void around(List<String> names, Around around) {
    for (Command command : server.commands().all()) {
      if (names.isEmpty() || names.contains(command.name())) {
        command.wrapHandler(real ->
            call -> {
              if (call.client() == helper || server.keyspace().isLoading()) {
                real.handle(call);
              } else {
                around.handle(call, real);
              }
            });
      }
    }
  }

  /** As {@link #around}, only at the times when the bug strikes. */
  void sometimes(List<String> names, Around around) {
    around(
        names,
        (call, real) -> {
          if (strikes()) {
            around.handle(call, real);
          } else {
            real.handle(call);
          }
        });
  }

  boolean strikes() {
    return random.nextDouble() < rate;
  }

  /** Runs a command as if for {@code call}'s client, and returns the reply. */
  byte[] run(Call call, Object... words) {
    Arguments arguments = Arguments.of(words);
    helper.select(call.db());
    helper.reply().setResp3(call.reply().isResp3());
    helper.reply().writer().clear();
    server
        .dispatcher()
        .execute(helper, Objects.requireNonNull(server.commands().find(arguments)), arguments);
    return helper.reply().writer().toByteArray();
  }

  /** Runs the handler, and returns its reply instead of sending it. */
  static byte[] capture(Call call, Command.Handler real) {
    RespWriter out = call.reply().writer();
    int mark = out.size();
    real.handle(call);
    byte[] reply = Arrays.copyOfRange(out.buffer(), mark, out.size());
    out.truncate(mark);
    return reply;
  }

  static void send(Call call, byte[] reply) {
    call.reply().writer().raw(reply);
  }
}

package io.redquake.harness.driver;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.protocol.AsyncCommand;
import io.redquake.harness.client.Sockets;
import io.redquake.protocol.resp.RespWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** One Lettuce connection, which may go through many sockets without telling us. */
final class LettuceCaller implements Caller {
  private final ClientTransport.Reporter reporter;
  private final CompletableFuture<? extends StatefulConnection<byte[], byte[]>> connection;
  private final Function<Request, LettuceCommand> commands;
  private final boolean reconnects;

  /** In the order of sending, which Lettuce need not keep when it completes them. */
  private final Queue<AsyncCommand<byte[], byte[], RespWriter>> unreported = new ArrayDeque<>();

  LettuceCaller(
      ClientTransport.Reporter reporter,
      CompletableFuture<? extends StatefulConnection<byte[], byte[]>> connection,
      Function<Request, LettuceCommand> commands,
      boolean reconnects) {
    this.reporter = reporter;
    this.connection = connection;
    this.commands = commands;
    this.reconnects = reconnects;
    var _ =
        connection.whenComplete((_, failure) -> {
          if (failure == null) {
            reporter.connected();
          } else {
            reporter.failed(failure);
          }
        });
  }

  @Override
  public void call(List<Request> requests) {
    var batch = requests.stream().map(commands).map(AsyncCommand::new).toList();
    synchronized (this) {
      unreported.addAll(batch);
    }
    for (var command : batch) {
      var _ = command.whenComplete((_, _) -> reportEnded());
    }
    try {
      connection.join().dispatch(batch);
    } catch (RuntimeException refused) {
      reporter.failed(refused);
    }
  }

  @Override
  public void close() {
    var _ = connection.thenCompose(StatefulConnection::closeAsync);
  }

  private synchronized void reportEnded() {
    while (!unreported.isEmpty() && unreported.element().state() != Future.State.RUNNING) {
      try {
        var command = unreported.remove();
        RespWriter reply = command.join();
        reporter.replied(reply, ((LettuceCommand) command.getDelegate()).wasRedirected());
      } catch (CompletionException | CancellationException failure) {
        report(failure);
      }
    }
  }

  /**
   * A reset fails the oldest command alone. Lettuce goes on with the others, and so must we, or the
   * user would not see what comes of them.
   */
  private void report(RuntimeException failure) {
    if (reconnects && failure.getCause() instanceof IOException) {
      RespWriter error = new RespWriter();
      Replies.line(error, '-', "CONNECTION " + Sockets.describe(failure));
      reporter.replied(error, false);
    } else {
      reporter.failed(failure);
    }
  }
}

package io.redquake.harness.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.ProtocolKeyword;
import io.lettuce.core.protocol.RedisCommand;
import io.redquake.harness.client.Endpoint;
import io.redquake.protocol.resp.ReplyFramer;
import io.redquake.protocol.resp.RespWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A link is one Lettuce connection, which may go through many sockets without telling us. */
final class LettuceTransport extends ClientTransport {
  private final RedisClient client;
  private final RedisURI uri;

  LettuceTransport(RedisClient client, RedisURI uri) {
    this.client = client;
    this.uri = uri;
  }

  @Override
  public Link connect(Endpoint endpoint, Listener listener) {
    return new LettuceLink(listener);
  }

  @Override
  void shutDown() {
    client.shutdown(0, 2, TimeUnit.SECONDS);
    client.getResources().shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private final class LettuceLink extends ClientLink {
    private final CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connection =
        client.connectAsync(ByteArrayCodec.INSTANCE, uri).toCompletableFuture();

    LettuceLink(Listener listener) {
      super(listener);
      var _ = connection.whenComplete((_, failure) -> report(failure, this::reportConnected));
    }

    @Override
    void execute(List<byte[][]> commands) {
      List<RedisCommand<byte[], byte[], ?>> batch = new ArrayList<>();
      for (byte[][] words : commands) {
        CommandArgs<byte[], byte[]> arguments = new CommandArgs<>(ByteArrayCodec.INSTANCE);
        for (int i = 1; i < words.length; i++) {
          arguments.add(words[i]);
        }
        Encoder output = new Encoder();
        var command = new AsyncCommand<>(new Command<>(new Name(words[0]), output, arguments));
        var _ = command.whenComplete((_, failure) -> report(failure, () -> replied(output.get())));
        batch.add(command);
      }
      try {
        connection.join().dispatch(batch);
      } catch (RuntimeException refused) {
        reportFailure(refused);
      }
    }

    @Override
    void release() {
      var _ = connection.thenCompose(StatefulRedisConnection::closeAsync);
    }

    private void replied(RespWriter reply) {
      if (new ReplyFramer().findEnd(reply.buffer(), 0, reply.size()) == reply.size()) {
        reportReplies(reply);
      } else {
        reportFailure(new IOException("Lettuce joined a reply to part of an earlier attempt's"));
      }
    }

    private void report(@Nullable Throwable failure, Runnable success) {
      if (failure == null) {
        success.run();
      } else {
        reportFailure(failure);
      }
    }
  }

  /** In lower case, or Lettuce would hold back a transaction's replies until its EXEC. */
  private static final class Name implements ProtocolKeyword {
    private final byte[] bytes;

    Name(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public byte[] getBytes() {
      return bytes;
    }

    @Override
    public String toString() {
      return new String(bytes, US_ASCII).toLowerCase(Locale.ROOT);
    }
  }

  /** Writes a reply again as Lettuce decodes it. An error is a reply like any other. */
  private static final class Encoder extends CommandOutput<byte[], byte[], RespWriter> {
    Encoder() {
      super(ByteArrayCodec.INSTANCE, new RespWriter(96));
    }

    @Override
    public void set(@Nullable ByteBuffer bytes) {
      if (bytes == null) {
        Replies.nothing(output);
      } else {
        int length = bytes.remaining();
        int start = output.reserveBulk(length);
        bytes.get(output.buffer(), start, length);
      }
    }

    @Override
    public void set(long integer) {
      output.integer(integer);
    }

    @Override
    public void set(double number) {
      Replies.real(output, number);
    }

    @Override
    public void set(boolean value) {
      Replies.truth(output, value);
    }

    @Override
    public void setSingle(ByteBuffer bytes) {
      Replies.line(output, '+', decodeString(bytes));
    }

    @Override
    public void setBigNumber(ByteBuffer bytes) {
      Replies.line(output, '(', decodeString(bytes));
    }

    @Override
    public void setError(ByteBuffer error) {
      Replies.line(output, '-', decodeString(error));
    }

    @Override
    public void multiArray(int count) {
      output.array(count);
    }

    @Override
    public void multiMap(int count) {
      output.header('%', count);
    }

    @Override
    public void multiSet(int count) {
      output.header('~', count);
    }
  }
}

package io.redquake.harness.driver;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.ProtocolKeyword;
import io.netty.buffer.ByteBuf;
import io.redquake.protocol.resp.RespWriter;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** An actor's command in Lettuce's terms. Its result is the reply as RESP, even an error. */
final class LettuceCommand extends Command<byte[], byte[], RespWriter> {
  private final Encoder encoder;
  private final LongAdder resent;
  private boolean sent;
  private boolean redirected;

  LettuceCommand(Request request, LongAdder resent) {
    this(request, new Encoder(request), resent);
  }

  private LettuceCommand(Request request, Encoder encoder, LongAdder resent) {
    super(new Name(request), encoder, arguments(request));
    this.encoder = encoder;
    this.resent = resent;
  }

  /** Lettuce calls this for every attempt. */
  @Override
  public void encode(ByteBuf buffer) {
    if (sent) {
      resent.add(encoder.redirecting ? 0 : 1);
      redirected |= encoder.redirecting;
      encoder.startOver();
    }
    sent = true;
    super.encode(buffer);
  }

  boolean wasRedirected() {
    return redirected;
  }

  private static CommandArgs<byte[], byte[]> arguments(Request request) {
    CommandArgs<byte[], byte[]> arguments = new CommandArgs<>(ByteArrayCodec.INSTANCE);
    for (int i = 1; i < request.words().size(); i++) {
      byte[] word = request.words().get(i);
      var _ = i == request.firstKey() ? arguments.addKey(word) : arguments.add(word);
    }
    return arguments;
  }

  /** In lower case, or Lettuce would hold back a transaction's replies until its EXEC. */
  private record Name(Request request) implements ProtocolKeyword {
    @Override
    public byte[] getBytes() {
      return request.words().getFirst();
    }

    @Override
    public String toString() {
      return request.name();
    }
  }

  /** Writes a reply again as Lettuce decodes it. */
  private static final class Encoder extends CommandOutput<byte[], byte[], RespWriter> {
    private final Request request;
    private long valuesDue = 1;
    private boolean redirecting;

    Encoder(Request request) {
      super(ByteArrayCodec.INSTANCE, new RespWriter(64));
      this.request = request;
    }

    void startOver() {
      output.clear();
      valuesDue = 1;
      redirecting = false;
    }

    /** Lettuce passes on every value but the status QUEUED. */
    @Override
    public RespWriter get() {
      while (valuesDue > 0) {
        Replies.line(next(0), '+', "QUEUED");
      }
      return output;
    }

    @Override
    public boolean hasError() {
      return false;
    }

    @Override
    public void set(@Nullable ByteBuffer bytes) {
      if (bytes == null) {
        Replies.nothing(next(0));
      } else {
        Replies.string(next(0), bytes, request, output.size() == 0);
      }
    }

    @Override
    public void set(long integer) {
      next(0).integer(integer);
    }

    @Override
    public void set(double number) {
      Replies.real(next(0), number);
    }

    @Override
    public void set(boolean value) {
      Replies.truth(next(0), value);
    }

    @Override
    public void setBigNumber(ByteBuffer bytes) {
      Replies.line(next(0), '(', decodeString(bytes));
    }

    @Override
    public void setError(ByteBuffer bytes) {
      String text = decodeString(bytes);
      if (output.size() == 0) {
        // Where the cluster client looks for a redirect.
        setError(text);
        redirecting = text.startsWith("MOVED ") || text.startsWith("ASK ");
      }
      Replies.line(next(0), '-', text);
    }

    @Override
    public void multiArray(int count) {
      next(Math.max(0, count)).array(count);
    }

    @Override
    public void multiMap(int count) {
      next(2L * count).header('%', count);
    }

    @Override
    public void multiSet(int count) {
      next(count).header('~', count);
    }

    /** Where to write one more value, which holds {@code elements} others. */
    private RespWriter next(long elements) {
      valuesDue += elements - 1;
      return output;
    }
  }
}

package io.redquake.server.dispatch;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.store.Database;
import io.redquake.server.store.Value;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a handler gets: the arguments, the client with its database, and where to reply. */
public final class Call extends Arguments {
  private static final int LARGE_VALUE_BYTES = 128 * 1024;
  private static final byte[] NO_SPARE = {};

  @Nullable Command command;
  boolean propagatesAsSent;

  /** A bit for each of the first 64 arguments that the slow log and MONITOR must not show. */
  long secrets;

  private final Client client;
  private final Reply reply;
  private final Propagation propagation;
  private byte @Nullable [] lent;
  private byte @Nullable [] returned;

  Call(Client client, Reply reply, Propagation propagation) {
    this.client = client;
    this.reply = reply;
    this.propagation = propagation;
  }

  public Client client() {
    return client;
  }

  public Reply reply() {
    return reply;
  }

  public Database db() {
    return client.db();
  }

  public Command command() {
    return Objects.requireNonNull(command);
  }

  /** The collection that the argument names, to read. */
  public <V extends Value> @Nullable V read(int keyIndex, Class<V> type) {
    return db().read(arg(keyIndex), type);
  }

  /** The collection that the argument names, to change; end with {@link Database#changed}. */
  public <V extends Value> @Nullable V write(int keyIndex, Class<V> type) {
    return db().write(arg(keyIndex), type);
  }

  /** Lets the next command keep the array of its request: see {@link #setString}. */
  public void lend(byte[] input) {
    lent = input;
  }

  /** Returns what the command gave for the lent array, or null if it did not keep that. */
  public byte @Nullable [] endLoan() {
    byte[] spare = returned;
    if (spare != null) {
      release();
    }
    lent = null;
    returned = null;
    return spare;
  }

  /** Gives a key an argument as its string, without a copy if that fills a lent array. */
  @SuppressWarnings("ReferenceEquality")
  public void setString(Slice key, int valueIndex, long expiryMillis) {
    if (lent == buffer() && returned == null) {
      // If the heap runs out, the array may be the key's already and must not be used again.
      returned = NO_SPARE;
      returned = db().adoptString(key, arg(valueIndex), offset(0), expiryMillis);
      if (returned != null) {
        return;
      }
    }
    db().setString(key, buffer(), offset(valueIndex), length(valueIndex), expiryMillis);
  }

  /** Replies with a string, for a command that changes nothing and cannot fail any more. */
  public void replyLast(byte[] bytes, int offset, int length) {
    Link link = client.link();
    if (length < LARGE_VALUE_BYTES
        || link == null
        || !client.mayBlock()
        || client.replyMode() != Client.ReplyMode.ON) {
      reply.bulk(bytes, offset, length);
      return;
    }
    RespWriter out = reply.writer().header('$', length);
    int sent = link.sendAhead(bytes, offset, length);
    try {
      out.raw(bytes, offset + sent, length - sent).raw(Reply.LINE_END);
    } catch (OutOfMemoryError e) {
      // An error cannot follow half a reply.
      link.close();
    }
  }

  /** Whether anything is logged, so that a hot path can skip building its rewritten form. */
  public boolean isPropagating() {
    return propagation.isActive();
  }

  /** Logs this in place of the command as sent; several calls log several commands. */
  public void propagate(Object... words) {
    preventPropagation();
    propagation.add(db().index(), words);
  }

  /** As {@link #propagate}, without allocating: write that many bulk strings, if not null. */
  public @Nullable RespWriter rewrite(int words) {
    preventPropagation();
    return propagation.isActive() ? propagation.next(db().index()).array(words) : null;
  }

  /** Logs the command as sent, now, whether or not it changed anything. */
  public void forcePropagation() {
    preventPropagation();
    if (propagation.isActive()) {
      writeTo(propagation.next(db().index()));
    }
  }

  /** Sends the command to replicas, and keeps it out of the append-only file. */
  public void replicateOnly() {
    if (propagation.reaches(Propagation.TO_REPLICAS)) {
      int before = propagation.setTargets(Propagation.TO_REPLICAS);
      forcePropagation();
      propagation.setTargets(before);
    }
  }

  public void preventPropagation() {
    propagatesAsSent = false;
  }

  /** Keeps an argument out of the slow log and MONITOR. */
  public void redact(int index) {
    secrets |= 1L << Math.min(index, Long.SIZE - 1);
  }

  public boolean isRedacted(int index) {
    return (secrets & 1L << Math.min(index, Long.SIZE - 1)) != 0;
  }

  /** An argument as an error message shows it: up to a zero byte. */
  public String excerpt(int index) {
    return CommandTable.excerpt(this, index, length(index));
  }

  public CommandException wrongArity() {
    return CommandTable.wrongArity(command());
  }

  public CommandException subcommandSyntax() {
    return new CommandException(
        "ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
            .formatted(CommandTable.excerpt(this, 1, 128), text(0).toUpperCase(Locale.ROOT)));
  }
}

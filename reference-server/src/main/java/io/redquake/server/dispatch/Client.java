package io.redquake.server.dispatch;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.server.store.Database;
import io.redquake.server.store.Watcher;
import org.jspecify.annotations.Nullable;

/** The state of one connection, or of a caller inside the server: a script, or log replay. */
public final class Client {
  /** Whatever holds a client's reply back. */
  public interface Blocker {
    /** The client has gone: forget it. */
    void abandon();

    /**
     * CLIENT UNBLOCK: reply as at the timeout, or with {@code error} if given, and unblock the
     * client. Returns whether it did.
     */
    boolean interrupt(@Nullable String error);
  }

  /** The modes of CLIENT REPLY. SKIP covers that command itself, and SKIP_ONE the next. */
  public enum ReplyMode {
    ON,
    OFF,
    SKIP,
    SKIP_ONE
  }

  /** What is at the other end, as replication sees it. */
  public enum Role {
    NORMAL,
    REPLICA,
    PRIMARY
  }

  /** What CLIENT LIST and MONITOR show, and nothing else reads. */
  public static final class Labels {
    public String name = "";
    public String libraryName = "";
    public String libraryVersion = "";
    public boolean noEvict;

    /** In place of the address, for a caller inside the server. */
    public String origin = "lua";
  }

  final Call call;
  final Call queuedCall;
  final Transaction transaction = new Transaction();
  boolean inMulti;
  boolean executingTransaction;
  boolean running;
  @Nullable RespWriter heldPushes;
  @Nullable Command lastCommand;

  private final long id;
  private final long createdMillis;
  private final @Nullable Link link;
  private final Reply reply;
  private final Watcher watcher = new Watcher();
  private final Labels labels = new Labels();
  private Database db;
  private @Nullable Blocker blocker;
  private ReplyMode replyMode = ReplyMode.ON;
  private Role role = Role.NORMAL;
  private boolean authenticated;
  private boolean monitor;
  private boolean noTouch;
  private int subscriptions;

  Client(long id, @Nullable Link link, Database db, Stats stats, Propagation propagation) {
    this.id = id;
    this.link = link;
    this.db = db;
    createdMillis = System.currentTimeMillis();
    reply = new Reply(stats);
    call = new Call(this, reply, propagation);
    queuedCall = new Call(this, reply, propagation);
  }

  public long id() {
    return id;
  }

  public long createdMillis() {
    return createdMillis;
  }

  /** Null for a caller inside the server. */
  public @Nullable Link link() {
    return link;
  }

  /** The call that {@link Dispatcher#process} and {@link Dispatcher#execute} run. */
  public Call call() {
    return call;
  }

  public Reply reply() {
    return reply;
  }

  public Database db() {
    return db;
  }

  public void select(Database database) {
    db = database;
  }

  public Labels labels() {
    return labels;
  }

  public @Nullable Command lastCommand() {
    return lastCommand;
  }

  public Watcher watcher() {
    return watcher;
  }

  public Transaction transaction() {
    return transaction;
  }

  /** Between MULTI and the end of EXEC. */
  public boolean isInMulti() {
    return inMulti;
  }

  public void beginTransaction() {
    inMulti = true;
  }

  /** Forgets the queued commands and the watched keys. */
  public void endTransaction() {
    inMulti = false;
    if (transaction.heapBytes() > 1 << 16) {
      queuedCall.release();
    }
    transaction.clear();
    watcher.clear();
  }

  /** False in a transaction, a script or a replay: a blocking command then times out at once. */
  public boolean mayBlock() {
    return link != null && !executingTransaction;
  }

  /** Called by a handler in place of replying. Later requests wait until {@link #unblock()}. */
  public void block(Blocker reason) {
    blocker = reason;
  }

  /** Sends what has been replied since and, unless blocked again by then, takes more requests. */
  public void unblock() {
    blocker = null;
    if (link != null) {
      link.resume();
    }
  }

  public boolean isBlocked() {
    return blocker != null;
  }

  public @Nullable Blocker blocker() {
    return blocker;
  }

  /** Sends whole RESP that answers no request. It never lands inside the reply to one. */
  public void push(byte[] resp, int length) {
    if (running) {
      if (heldPushes == null) {
        heldPushes = new RespWriter();
      }
      heldPushes.raw(resp, 0, length);
    } else if (link != null) {
      reply.writer().raw(resp, 0, length);
      link.flushSoon();
    }
  }

  public ReplyMode replyMode() {
    return replyMode;
  }

  public void setReplyMode(ReplyMode mode) {
    replyMode = mode;
  }

  public Role role() {
    return role;
  }

  public void setRole(Role role) {
    this.role = role;
  }

  public boolean isAuthenticated() {
    return authenticated;
  }

  public void setAuthenticated(boolean authenticated) {
    this.authenticated = authenticated;
  }

  public boolean isMonitor() {
    return monitor;
  }

  void setMonitor(boolean monitor) {
    this.monitor = monitor;
  }

  public boolean isNoTouch() {
    return noTouch;
  }

  public void setNoTouch(boolean noTouch) {
    this.noTouch = noTouch;
  }

  /** Channels, patterns and shard channels together. */
  public int subscriptions() {
    return subscriptions;
  }

  public void addSubscriptions(int change) {
    subscriptions += change;
  }
}

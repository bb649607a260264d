package io.redquake.server.dispatch;

import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The states of the server in which a client's command is refused, in Redis's order. */
public final class Admission {
  public static final String OUT_OF_MEMORY =
      "OOM command not allowed when used memory > 'maxmemory'.";

  /** Sees each command that is about to be admitted, and may return an error to refuse it. */
  public interface Interceptor {
    @Nullable String refusal(Command command);
  }

  private final Clients clients;
  private Supplier<@Nullable String> memoryCheck = () -> null;
  private Predicate<Client> protection = client -> false;
  private boolean outOfMemory;
  private @Nullable String writeRefusal;
  private @Nullable String roleRefusal;
  private @Nullable String staleRefusal;
  private @Nullable String busyRefusal;
  private @Nullable Interceptor interceptor;

  Admission(Clients clients) {
    this.clients = clients;
  }

  /** Sets the error for writes and PING, such as MISCONF; null accepts them again. */
  public void refuseWrites(@Nullable String error) {
    writeRefusal = error;
  }

  public @Nullable String writeRefusal() {
    return writeRefusal != null ? writeRefusal : roleRefusal;
  }

  /** Sets replication's errors for writes, and for all but STALE commands; null accepts them. */
  public void setRoleRefusals(@Nullable String ofWrites, @Nullable String ofStaleData) {
    roleRefusal = ofWrites;
    staleRefusal = ofStaleData;
  }

  public @Nullable String staleRefusal() {
    return staleRefusal;
  }

  /** Sets the error for all but ALLOW_BUSY commands; null accepts them again. */
  public void setBusy(@Nullable String error) {
    busyRefusal = error;
  }

  /** For injected faults; null removes it. */
  public void setInterceptor(@Nullable Interceptor interceptor) {
    this.interceptor = interceptor;
  }

  public @Nullable String busyRefusal() {
    return busyRefusal;
  }

  /** Sets who may run PROTECTED commands. */
  public void setProtection(Predicate<Client> allowed) {
    protection = allowed;
  }

  public boolean isBusy() {
    return busyRefusal != null;
  }

  /** The check evicts what it can and returns the error for writes, or null if there is room. */
  public void setMemoryCheck(Supplier<@Nullable String> check) {
    memoryCheck = check;
  }

  /** Whether memory was full when the running command, transaction or script began. */
  public boolean isOutOfMemory() {
    return outOfMemory;
  }

  /** {@code flags} are the command's or, for EXEC, also those of what it will run. */
  @Nullable String refusal(Client client, Command command, int flags) {
    if (client.role() == Client.Role.PRIMARY) {
      outOfMemory = false;
      return null;
    }
    if (clients.needsLogin(client) && !command.has(Flags.NO_AUTH)) {
      return "NOAUTH Authentication required.";
    }
    if (command.has(Flags.PROTECTED) && !protection.test(client)) {
      return "ERR DEBUG command not allowed. If the enable-debug-command option is set to \"local\", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.";
    }
    if (client.inMulti && command.has(Flags.NO_MULTI)) {
      return "ERR Command not allowed inside a transaction";
    }
    if (busyRefusal == null) {
      String full = memoryCheck.get();
      outOfMemory = full != null;
      boolean queues = client.inMulti && !command.has(Flags.NOT_QUEUED);
      if (outOfMemory && (queues || (flags & Flags.DENY_OOM) != 0)) {
        return full;
      }
    }
    if (((flags & Flags.WRITE) != 0 && writeRefusal() != null)
        || (writeRefusal != null && command.name().equals("ping"))) {
      return writeRefusal();
    }
    if (client.subscriptions() > 0
        && !client.reply().isResp3()
        && !command.has(Flags.WHILE_SUBSCRIBED)) {
      return "ERR Can't execute '"
          + command.name()
          + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this"
          + " context";
    }
    if (staleRefusal != null
        && (!command.has(Flags.STALE)
            || (command.name().equals("exec") && !client.transaction.allHave(Flags.STALE)))) {
      return staleRefusal;
    }

    if (busyRefusal != null && !command.has(Flags.ALLOW_BUSY)) {
      return busyRefusal;
    }
    if (client.isMonitor() && command.has(Flags.WRITE | Flags.READONLY | Flags.MAY_REPLICATE)) {
      return "ERR Replica can't interact with the keyspace";
    }
    return interceptor == null ? null : interceptor.refusal(command);
  }
}

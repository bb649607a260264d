package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.Proof;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.LedgerWorkload;
import io.redquake.workloads.kit.Ledgers;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.kit.Transaction;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Transactions that move money between the accounts of a bank. An account holds its gain or loss,
 * so each bank's total is 0 for every reader, on an empty server too.
 */
public final class TransferWorkload extends LedgerWorkload {
  private static final int MAX_AMOUNT = 100;

  public static final class Provider extends NamedProvider {
    public Provider() {
      super("transfer", "MULTI/EXEC between accounts; the total never changes for any reader");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      int banks = parameters.get("banks", Type.integer(1, 10_000), 16);
      int accounts = parameters.get("accounts", Type.integer(2, 10_000), 8);
      KeyChoice choice = KeyChoice.read(parameters, accounts, KeyChoice.Distribution.UNIFORM);
      List<OperationType> mix =
          Mix.read(
              parameters,
              pipelined("transfer", 60),
              pipelined("audit", 34),
              pipelined("discard", 2),
              pipelined("run-time-error", 2),
              pipelined("queueing-error", 2));
      return context -> new TransferWorkload(context, mix, choice, banks);
    }
  }

  private final int accounts;

  private TransferWorkload(
      WorkloadContext context, List<OperationType> mix, KeyChoice choice, int banks) {
    super(
        context,
        mix,
        choice,
        banks,
        "transfer",
        "total",
        "the total never changed for any reader, and each transaction ran whole or not at all");
    accounts = choice.count();
  }

  @Override
  protected Call begin(String operation, Client client) {
    return switch (operation) {
      case "transfer" -> new Transfer(client, false);
      case "run-time-error" -> new Transfer(client, true);
      case "discard" -> new Discarded(client);
      case "queueing-error" -> new Refused(client);
      default -> new Audit(client, client.rng().below(groups));
    };
  }

  @Override
  protected void readFinal(Session session) {
    FinalReads reads = finalReads(session);
    reads.each(groups, this::auditCommand, (reply, bank) -> audit(bank, reply, reads::proof));
    ledgers.readFinal(reads, count -> count);
  }

  private String account(long bank, int number) {
    return key(bank, "account:" + number);
  }

  private Object[] auditCommand(long bank) {
    Object[] command = new Object[1 + accounts];
    Arrays.setAll(command, i -> i == 0 ? "MGET" : account(bank, i - 1));
    return command;
  }

  private void audit(long bank, ReplyReader reply, Function<String, Proof> proof) {
    Replies.array(reply, accounts);
    long[] balances = new long[accounts];
    Arrays.setAll(balances, _ -> Replies.stored(reply.next(), 0));
    long total = LongStream.of(balances).sum();
    if (total != 0) {
      String listed = accounts <= 16 ? ": " + Arrays.toString(balances) : "";
      check.violationUnlessEvicted(() ->
          proof.apply(
              "the accounts of bank %d added up to %d instead of 0%s"
                  .formatted(bank, total, listed)));
    }
  }

  private final class Audit extends Command {
    private final int bank;

    Audit(Client client, int bank) {
      super(client, auditCommand(bank));
      this.bank = bank;
    }

    @Override
    protected String describe() {
      return "one MGET:";
    }

    @Override
    protected Step answered(ReplyReader reply) {
      audit(bank, reply, sentence -> new Proof(sentence, witness(sentence)));
      return Step.OK;
    }
  }

  /** A transaction in the connection's bank that begins by taking money from an account. */
  private abstract class Withdrawal extends Transaction {
    final int bank = ledgers.groupOf(client.connection());
    final int source = client.picker().next(true);
    final int amount = 1 + client.rng().below(MAX_AMOUNT);

    Withdrawal(Client client) {
      super(client);
    }

    void withdraw(RespWriter out) {
      out.command("DECRBY", account(bank, source), amount);
    }
  }

  private final class Transfer extends Withdrawal {
    private final Ledgers.Ledger ledger = ledgers.of(client);
    private final int target = (source + 1 + client.rng().below(accounts - 1)) % accounts;
    private final boolean withError;

    Transfer(Client client, boolean withError) {
      super(client);
      this.withError = withError;
    }

    @Override
    protected int writeBody(RespWriter out) {
      withdraw(out);
      if (withError) {
        out.command("INCRBY", account(bank, source), "not-a-number");
      }
      out.command("INCRBY", account(bank, target), amount).command("INCR", ledger.key());
      return withError ? 4 : 3;
    }

    @Override
    protected boolean isMeantToFail(int index) {
      return withError && index == 1;
    }

    @Override
    protected String describe() {
      return "a transfer of %d from %s to %s"
          .formatted(amount, account(bank, source), account(bank, target));
    }

    @Override
    protected Step answered(ReplyReader results) {
      Replies.integer(results.next());
      if (withError) {
        Replies.require(results.next().isError());
        operation().noteError(results.text());
      }
      Replies.integer(results.next());
      ledger.raised(this, Replies.integer(results.next()), 1);
      return withError ? Step.FAILED_AS_EXPECTED : Step.OK;
    }

    @Override
    protected void unanswered(Outcome outcome) {
      ledger.unanswered(this, outcome, 1);
    }
  }

  /** Half a transfer, which would change the total if DISCARD let it through. */
  private final class Discarded extends Withdrawal {
    Discarded(Client client) {
      super(client);
    }

    @Override
    protected int writeBody(RespWriter out) {
      withdraw(out);
      return 1;
    }

    @Override
    protected void writeEnd(RespWriter out) {
      out.command("DISCARD");
    }

    @Override
    protected String describe() {
      return "a discarded withdrawal from " + account(bank, source);
    }

    @Override
    protected Step finish(ReplyReader reply) {
      String error = reply.isError() ? reply.text() : queueError();
      if (error == null) {
        return answered(reply);
      }
      operation().noteError(error);
      return fail(Outcome.FAILED);
    }

    @Override
    protected Step answered(ReplyReader reply) {
      Replies.status(reply);
      return Step.OK;
    }
  }

  /** Half a transfer and a command that cannot be queued, for which EXEC must refuse all. */
  private final class Refused extends Withdrawal {
    private static final byte[] EXEC_ABORT = "EXECABORT".getBytes(US_ASCII);

    Refused(Client client) {
      super(client);
    }

    @Override
    protected int writeBody(RespWriter out) {
      withdraw(out);
      out.command("INCRBY", account(bank, source));
      return 2;
    }

    @Override
    protected String describe() {
      return "a transaction on " + account(bank, source) + " with a malformed command";
    }

    @Override
    protected Step finish(ReplyReader reply) {
      if (reply.isError(EXEC_ABORT)) {
        operation().noteError(reply.text());
        return Step.FAILED_AS_EXPECTED;
      }
      return super.finish(reply);
    }

    @Override
    protected boolean isMeantToFail(int index) {
      return index == 1;
    }

    @Override
    protected Step answered(ReplyReader results) {
      throw new Replies.Unfit();
    }
  }
}

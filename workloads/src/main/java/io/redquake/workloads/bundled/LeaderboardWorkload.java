package io.redquake.workloads.bundled;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.Step;
import io.redquake.workloads.api.Workload;
import io.redquake.workloads.api.WorkloadContext;
import io.redquake.workloads.check.CounterChecker;
import io.redquake.workloads.check.Review;
import io.redquake.workloads.history.KeyHistory;
import io.redquake.workloads.history.Outcome;
import io.redquake.workloads.kit.Call;
import io.redquake.workloads.kit.Client;
import io.redquake.workloads.kit.Command;
import io.redquake.workloads.kit.CountingWorkload;
import io.redquake.workloads.kit.FinalReads;
import io.redquake.workloads.kit.KeyChoice;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.NamedProvider;
import io.redquake.workloads.kit.Replies;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Function;

/**
 * Sorted sets in which players score a point at a time. Each score is judged as a counter, whether
 * it was read alone or in a range, and a range must be in order and leave out nobody who is higher.
 */
public final class LeaderboardWorkload extends CountingWorkload {
  public static final class Provider extends NamedProvider {
    public Provider() {
      super("leaderboard", "Sorted-set updates and ranges; order and scores are right");
    }

    @Override
    public Function<WorkloadContext, Workload> configure(Settings parameters) {
      int boards = parameters.get("boards", Type.integer(1, 1_000), 15);
      KeyChoice players = KeyChoice.read(parameters, "players", 1_000, KeyChoice.Distribution.ZIPF);
      int top = parameters.get("top", Type.integer(1, 10_000), 10);
      List<OperationType> mix =
          Mix.read(parameters, pipelined("score", 6), pipelined("look-up", 2), pipelined("top", 2));
      if ((long) boards * players.count() > KeyChoice.MAX_CHECKED_KEYS) {
        throw parameters.problem("players", "'boards' times 'players' must be at most 10 million");
      }
      return context -> new LeaderboardWorkload(context, mix, players, boards, top);
    }
  }

  private final int boards;
  private final int players;
  private final int top;

  /**
   * By counter, the highest score in the history. A range that shows it again proves nothing new,
   * and most of a history would be such entries.
   */
  private final AtomicLongArray highest;

  private LeaderboardWorkload(
      WorkloadContext context, List<OperationType> mix, KeyChoice players, int boards, int top) {
    super(
        context,
        mix,
        players,
        "order and scores",
        "every range was in order and every score right");
    this.boards = boards;
    this.players = players.count();
    this.top = top;
    highest = new AtomicLongArray(boards * players.count());
  }

  @Override
  public long estimatedBytes() {
    return boards * super.estimatedBytes();
  }

  @Override
  protected Call begin(String operation, Client client) {
    int board = client.rng().below(boards);
    int player = client.picker().next(operation.equals("score"));
    long number = counter(board, player);
    return switch (operation) {
      case "score" ->
          new Score(
              client, number, CounterChecker.INCREMENT, "ZINCRBY", boardKey(board), 1, player);
      case "look-up" ->
          new Score(client, number, CounterChecker.READ, "ZSCORE", boardKey(board), player);
      default -> new Top(client, board, player);
    };
  }

  @Override
  protected void readFinal(Session session) {
    FinalReads reads = finalReads(session);
    reads.each(
        counter(boards, 0),
        number -> new Object[] {"ZSCORE", boardKey(number / players), number % players},
        (reply, number) -> reads.record(number, CounterChecker.READ, Replies.stored(reply, 0)));
  }

  @Override
  protected CounterChecker checker(Review review, KeyHistory operations) {
    int number = operations.key();
    String name = "the score of player " + number % players + " in " + boardKey(number / players);
    return new CounterChecker(review, operations, name);
  }

  private String boardKey(long board) {
    return key(board, "board");
  }

  private long counter(int board, long player) {
    return (long) board * players + player;
  }

  private void noteScore(long number, long score) {
    if (score > highest.get((int) number)) {
      highest.accumulateAndGet((int) number, score, Math::max);
    }
  }

  private final class Score extends Count {
    private final long number;

    Score(Client client, long number, int kind, Object... command) {
      super(client, number, kind, command);
      this.number = number;
    }

    @Override
    protected void recorded(long score) {
      noteScore(number, score);
    }
  }

  private record Standing(long player, long score) {
    /** Equal scores are in the reverse order of their members' bytes. */
    boolean isAbove(Standing next) {
      return score != next.score
          ? score > next.score
          : Long.toString(player).compareTo(Long.toString(next.player)) > 0;
    }

    @Override
    public String toString() {
      return "player " + player + " with " + score;
    }
  }

  private final class Top extends Command {
    private final int board;

    /** A player who, if left out, must have no more than the last one listed. */
    private final int sample;

    Top(Client client, int board, int sample) {
      super(client, "ZREVRANGE", boardKey(board), 0, top - 1, "WITHSCORES");
      this.board = board;
      this.sample = sample;
    }

    @Override
    protected Step answered(ReplyReader reply) {
      List<Standing> standings = readStandings(reply);
      Set<Long> listed = new HashSet<>();
      for (int place = 0; place < standings.size(); place++) {
        Standing standing = standings.get(place);
        Standing above = standings.get(Math.max(0, place - 1));
        if (!listed.add(standing.player)) {
          check.violation(() -> proof("listed player " + standing.player + " twice"));
        } else if (place > 0 && !above.isAbove(standing)) {
          check.violation(() -> proof("put " + above + " above " + standing));
        }
        long number = counter(board, standing.player);
        if (standing.score != highest.get((int) number)) {
          record(number, CounterChecker.READ, Outcome.OK, standing.score, 0);
          noteScore(number, standing.score);
        }
      }
      if (!listed.contains((long) sample)) {
        long most = standings.size() < top ? 0 : standings.getLast().score;
        record(counter(board, sample), CounterChecker.AT_MOST, Outcome.OK, most, 0);
      }
      return Step.OK;
    }

    /** RESP3 has a pair for each member, and RESP2 one flat list. */
    private List<Standing> readStandings(ReplyReader reply) {
      Replies.elements(reply);
      List<Standing> standings = new ArrayList<>();
      while (reply.hasNext()) {
        if (reply.next().type().isAggregate()) {
          Replies.array(reply, 2).next();
        }
        long player = Replies.stored(reply, -1);
        Replies.require(player >= 0 && player < players && standings.size() < top);
        standings.add(new Standing(player, Replies.stored(reply.next(), -1)));
      }
      return standings;
    }
  }
}

package io.redquake.harness.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Units;
import io.redquake.workloads.settings.UsageException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultPlanTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final String RANDOM =
      "{kind: random, at: 5s, of: [kill, reset, {kind: latency, delay: 5ms, for: 2s}]}";

  @Test
  void repeatsUntilTheEndOrAsOftenAsTold() {
    assertThat(Rig.plan("{kind: pause, at: 10s, every: 20s}", 1, MINUTE).schedule())
        .containsExactly(
            "10s pause: SIGSTOP for 1s", "30s pause: SIGSTOP for 1s", "50s pause: SIGSTOP for 1s");
    assertThat(Rig.plan("{kind: reset, every: 1s, times: 4}, bgsave", 1, MINUTE).size())
        .isEqualTo(5);
  }

  @Test
  void aNetworkFaultWithoutALengthLastsUntilTheEnd() {
    assertThat(Rig.plan("{kind: latency, at: 15s, delay: 20ms, share: 10%}", 1, MINUTE).schedule())
        .containsExactly("15s latency: replies delayed by 20ms on 10% of connections for 45s");
  }

  @Test
  void theSeedDecidesARandomSchedule() {
    List<String> schedule = Rig.plan(RANDOM, 42, MINUTE).schedule();

    assertThat(schedule).hasSizeGreaterThan(10).isEqualTo(Rig.plan(RANDOM, 42, MINUTE).schedule());
    assertThat(schedule).isNotEqualTo(Rig.plan(RANDOM, 43, MINUTE).schedule());
    assertThat(String.join("\n", schedule)).contains("kill:", "reset:", "latency:");
    assertThat(schedule)
        .map(line -> Units.duration(line.substring(0, line.indexOf(' '))))
        .allMatch(at -> at.toSeconds() >= 6 && at.toSeconds() < 59);
  }

  @Test
  void theResolvedScenarioGivesTheSameSchedule() {
    Settings given =
        Rig.settings("faults: [" + RANDOM + ", {kind: bandwidth, rate: 1MB/s, every: 9s}]");
    List<String> schedule = FaultPlan.read(given, 7, MINUTE).schedule();

    assertThat(FaultPlan.read(Settings.of(given.resolved()), 7, MINUTE).schedule())
        .isEqualTo(schedule);
  }

  @Test
  void onlyAKillMakesAServerDurable() {
    assertThat(Rig.plan(RANDOM, 1, MINUTE).killsServer()).isTrue();
    assertThat(Rig.plan("pause, restart, reset", 1, MINUTE).killsServer()).isFalse();
  }

  @Test
  void keepsPasswordsOfCommandsOutOfTheResolvedScenario() {
    Settings given =
        Rig.settings(
            "faults: [{kind: exec, start: [redis-cli, -a, sesame, failover],"
                + " heal: [redis-cli, -u, 'redis://me:sesame@db']}]");
    FaultPlan plan = FaultPlan.read(given, 1, MINUTE);

    assertThat(given.resolved() + " " + plan.schedule())
        .contains("failover")
        .doesNotContain("sesame");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {kind: kil}                                       | did you mean 'kill'
          {kind: kill, at: 60s}                             | past the end of the run
          {kind: kill, at: 59s, for: 2s}                    | a fault at 59s for 2s is past the end
          {kind: kill, every: 10s, times: 7}                | past the end of the run
          {kind: kill, times: 2}                            | 'times' needs 'every'
          {kind: kill, every: 1s, for: 1s}                  | 'every' must be longer
          {kind: kill, at: 5}                               | a duration with a unit
          {kind: latency, dealy: 5ms}                       | did you mean 'delay'
          {kind: latency, delay: 5ms, jitter: 6ms}          | 'jitter' must not be more
          {kind: latency, delay: 5ms, share: 0}             | must be more than 0
          {kind: bgsave, for: 1s}                           | unknown key 'for'
          {kind: command-error}                             | 'commands' is missing
          {kind: command-error, commands: [multi]}          | name EXEC
          {kind: command-delay, commands: [GET a]}          | names alone
          {kind: slow-command, command: sleep, for: 40s}    | to 30s
          {kind: exec, start: ./failover.sh now}            | must be a list of arguments
          {kind: slow-command, node: replica}               | is for a primary
          {kind: random}                                    | 'of' is missing
          {kind: random, of: [random]}                      | unknown value 'random'
          {kind: random, of: [{kind: kill, at: 1s}]}        | unknown key 'at'
          {kind: random, for: 1s, of: [kill]}               | no fault fits
          {kind: reset, every: 1ms}, {kind: reset, every: 1ms} | at most 100,000 times
          """)
  void explainsBadInput(String faults, String message) {
    assertThatThrownBy(() -> Rig.plan(faults, 1, MINUTE))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          kill                          | redis://db           | true  | needs a server that Redquake starts
          {kind: random, of: [pause]}   | redis://db           | true  | needs a server that Redquake starts
          script-flush                  | redis://db           | false | --allow-disruption
          {kind: exec, start: [x]}      | redis://db           | false | --allow-disruption
          failover                      | reference            | true  | needs a target with replicas
          {kind: kill, shard: 2}        | reference            | true  | the target has only 1
          reshard | {use: reference, topology: replicated} | true | needs a cluster
          replication-partition         | redis://db           | true  | needs a server that Redquake starts
          power-loss                    | process:redis-server | true  | needs the reference server
          truncate-aof | {use: reference, config: {appendonly: no}} | true | appendonly: yes
          """)
  void refusesWhatATargetCannotTake(String faults, String target, boolean allowed, String message) {
    FaultPlan plan = Rig.plan(faults, 1, MINUTE);

    assertThatThrownBy(() -> plan.check(Rig.spec(target), allowed))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @Test
  void networkFaultsTouchNobodyElseAndNeedNoPermission() {
    FaultPlan plan = Rig.plan("reset, partition", 1, MINUTE);

    plan.check(Rig.spec("redis://db"), false);

    assertThat(plan.size()).isEqualTo(2);
  }
}

package io.redquake.harness.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redquake.harness.client.Endpoint;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.UsageException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing here connects: somebody's server is only described. */
class TargetSpecTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://db                         | db:6379      |     |          | 0 | redis://db:6379
          REDIS://my_db:7000/                | my_db:7000   |     |          | 0 | redis://my_db:7000
          redis://:s+%40%C3%A9@db/3          | db:6379      |     | s+@é     | 3 | redis://db:6379/3
          redis://me:a@b/c:d?#@[::1]:7000/15 | [::1]:7000   | me  | a@b/c:d?# | 15 | redis://me@[::1]:7000/15
          rediss://m%20e:pw@10.0.0.1         | 10.0.0.1:6379 | m e | pw      | 0 | rediss://m%20e@10.0.0.1:6379
          unix:///run/a@b%20c.sock?db=2      | /run/a@b c.sock |  |          | 2 | unix:///run/a%40b%20c.sock?db=2
          unix://:pw@/run/r.sock             | /run/r.sock  |     | pw       | 0 | unix:///run/r.sock
          """)
  void readsUris(
      String uri, String address, String user, String password, int database, String label) {
    Settings settings = Settings.of(Map.of("use", uri));
    TargetSpec spec = TargetSpec.read(settings, Map.of());
    Endpoint endpoint = spec.start(false).endpoint();

    assertThat(endpoint.address()).hasToString(address);
    assertThat(endpoint.login()).isEqualTo(new Endpoint.Login(user, password, database, false));
    assertThat(endpoint.tls() != null).isEqualTo(uri.startsWith("rediss"));
    assertThat(spec.ours()).isFalse();
    assertThat(settings.resolved()).containsEntry("use", label);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis-sentinel://a,b:7000/main            | redis-sentinel://a:26379,b:7000/main
          redis-sentinel://me:s@same@[::1]:1/main/2 | redis-sentinel://me@[::1]:1/main/2
          rediss-sentinel://:sesame@a/3#main        | rediss-sentinel://a:26379/main/3
          """)
  void readsSentinelUris(String uri, String label) {
    assertThat(TargetSpec.read(Settings.of(Map.of("use", uri)), Map.of()).label()).isEqualTo(label);
  }

  @Test
  void takesTheLoginFromTheEnvironmentUnlessTheUriHasOne() {
    Map<String, String> all =
        Map.of("REDQUAKE_USER", "u", "REDQUAKE_PASSWORD", "p", "REDISCLI_AUTH", "q");

    assertThat(login("redis://db", all)).isEqualTo(new Endpoint.Login("u", "p", 0, false));
    assertThat(login("redis://me@db", all)).isEqualTo(new Endpoint.Login("me", "p", 0, false));
    assertThat(login("redis://me:mine@db", all).password()).isEqualTo("mine");
    assertThat(
            login("redis://db", Map.of("REDQUAKE_PASSWORD", "", "REDISCLI_AUTH", "q")).password())
        .isEqualTo("q");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://sesame@db              | could be a user or a password
          redis://:sesame@db:70000       | the port must be
          redis://:sesame@::1:6379       | in brackets
          redis://:sesame@db/zero        | a database's number
          redis://:sesame%@db            | must be written %25
          redis://db?password=sesame     | must not have options
          redis://me:sesame              | HOST:PORT
          http://:sesame@db              | must begin with redis://
          me:sesame@db:6379              | it must be reference
          process:                       | it must be reference
          """)
  void explainsABadTargetWithoutItsPassword(String use, String message) {
    assertThatThrownBy(() -> TargetSpec.read(Settings.of(Map.of("use", use)), Map.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("sesame");
  }

  @Test
  void refusesSettingsThatCannotApply() {
    assertRefused(
        Map.of("use", "redis://db", "config", Map.of("save", "")), "a server that Redquake starts");
    assertRefused(Map.of("use", "redis://db", "ca", "ca.pem"), "needs a rediss:// target");
    assertRefused(Map.of("use", "rediss://db", "ca", "absent.pem"), "cannot read");
    assertRefused(Map.of("config", Map.of("bind", "0.0.0.0")), "runs on loopback");
    assertRefused(Map.of("config", Map.of("save", "1 1\nbind *")), "one line");
    assertRefused(Map.of("config", Map.of("requirepass sesame", "")), "'requirepass…'");
    assertRefused(Map.of("use", "redis-sentinel://a"), "HOST:PORT/GROUP");
    assertRefused(Map.of("topology", "cluster"), "has no Sentinel or Cluster");
    assertRefused(Map.of("protocol", 4), "from 2 to 3");
  }

  @Test
  void leavesSecretSettingsOutOfTheResolvedScenario() {
    Settings settings =
        Settings.of(
            Map.of(
                "config",
                Map.of("RequirePass", "sesame", "user", List.of("me on >sesame"), "hz", 20)));
    var _ = TargetSpec.read(settings, Map.of());

    assertThat(settings.resolved()).containsEntry("config", Map.of("hz", "20"));
  }

  @ParameterizedTest
  @CsvSource({
    "hz, 20, yes, always",
    "appendonly, false, no,",
    "appendonly, yes, yes,",
    "appendfsync, everysec, yes, everysec",
    "save, 1 1,,"
  })
  void aKillAddsOnlyThePersistenceThatWasLeftOpen(
      String key, String value, String log, String sync) {
    ServerConfig config =
        TargetSpec.read(Settings.of(Map.of("config", Map.of(key, value))), Map.of())
            .config()
            .durable();

    assertThat(config.value("appendonly").orElse(null)).isEqualTo(log);
    assertThat(config.value("appendfsync").orElse(null)).isEqualTo(sync);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://:sesame@db",
        "--target=old=rediss://me:se@sesame/x@db/1",
        "target.use=redis://sesame@db",
        "redis://db?password=sesame",
        "requirepass=sesame",
        "--config=masterauth=a sesame",
        "target.config.user=me on >sesame",
        "target.config={hz: 5, requirepass: sesame}"
      })
  void stripsSecretsFromAnArgument(String argument) {
    assertThat(Secrets.strip(argument)).contains("***").doesNotContain("sesame");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--rate=5",
        "redis://db:6379/1",
        "appendonly=no",
        "unix:///r.sock?db=1",
        "GET user:1",
        "--key-prefix=user:"
      })
  void leavesOtherArgumentsAlone(String argument) {
    assertThat(Secrets.strip(argument)).isEqualTo(argument);
  }

  private static Endpoint.Login login(String uri, Map<String, String> environment) {
    return TargetSpec.read(Settings.of(Map.of("use", uri)), environment)
        .start(false)
        .endpoint()
        .login();
  }

  private static void assertRefused(Map<String, ?> target, String message) {
    assertThatThrownBy(() -> TargetSpec.read(Settings.of(target), Map.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }
}

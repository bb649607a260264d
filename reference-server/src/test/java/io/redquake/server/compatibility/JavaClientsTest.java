package io.redquake.server.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScoredValue;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.ProtocolVersion;
import io.redquake.server.EmbeddedServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.resps.Tuple;

/** Clients that share no code with the server work against it as they are. */
class JavaClientsTest {
  private static final String HOST = "127.0.0.1";
  private static final String ADD = "return redis.call('INCRBY', KEYS[1], ARGV[1])";

  private final EmbeddedServer server = EmbeddedServer.start();

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"RESP2", "RESP3"})
  void jedis(RedisProtocol protocol) {
    var config = DefaultJedisClientConfig.builder().protocol(protocol).timeoutMillis(60_000);
    try (Jedis jedis = new Jedis(new HostAndPort(HOST, server.port()), config.build())) {
      Pipeline pipeline = jedis.pipelined();
      pipeline.hset("hash", Map.of("name", "Zo\u00eb", "visits", "1"));
      pipeline.zadd("scores", Map.of("a", 0.1, "b", Double.POSITIVE_INFINITY));
      pipeline.sadd("set", "x", "y");
      pipeline.rpush("list", "first", "second");
      assertThat(pipeline.syncAndReturnAll()).containsExactly(2L, 2L, 2L, 2L);
      assertThat(jedis.hgetAll("hash")).isEqualTo(Map.of("name", "Zo\u00eb", "visits", "1"));
      assertThat(jedis.zrangeWithScores("scores", 0, -1))
          .containsExactly(new Tuple("a", 0.1), new Tuple("b", Double.POSITIVE_INFINITY));
      assertThat(jedis.smembers("set")).containsExactlyInAnyOrder("x", "y");
      assertThat(jedis.blpop(1, "list")).containsExactly("list", "first");
      assertThat(jedis.evalsha(jedis.scriptLoad(ADD), 1, "counter", "5")).isEqualTo(5L);
      jedis.watch("counter");
      Transaction transaction = jedis.multi();
      transaction.incr("counter");
      assertThat(transaction.exec()).containsExactly(6L);
      assertThatThrownBy(() -> jedis.get("hash"))
          .isInstanceOf(JedisDataException.class)
          .hasMessageStartingWith("WRONGTYPE");
    }
  }

  @ParameterizedTest
  @EnumSource
  void lettuce(ProtocolVersion protocol) throws Exception {
    try (RedisClient client = RedisClient.create(server.uri())) {
      client.setOptions(ClientOptions.builder().protocolVersion(protocol).build());
      RedisCommands<String, String> redis = client.connect().sync();
      var job = client.connect().async().brpop(0, "jobs");
      redis.lpush("jobs", "one");
      assertThat(job.get(1, TimeUnit.MINUTES)).isEqualTo(KeyValue.just("jobs", "one"));
      redis.multi();
      redis.hset("hash", "field", "value");
      redis.zincrby("scores", 2.5, "a");
      assertThat(redis.exec()).containsExactly(true, 2.5);
      assertThat(redis.hgetall("hash")).isEqualTo(Map.of("field", "value"));
      assertThat(redis.zpopmax("scores")).isEqualTo(ScoredValue.just(2.5, "a"));
      assertThat(redis.<Long>eval(ADD, ScriptOutputType.INTEGER, new String[] {"counter"}, "7"))
          .isEqualTo(7L);
      assertThat(redis.scan().getKeys()).containsExactlyInAnyOrder("hash", "counter");
    }
  }

  @Test
  void springDataRedis() {
    var factory =
        new LettuceConnectionFactory(new RedisStandaloneConfiguration(HOST, server.port()));
    factory.afterPropertiesSet();
    try {
      StringRedisTemplate template = new StringRedisTemplate(factory);
      RedisCallback<Object> fill =
          connection -> {
            for (int i = 0; i < 2000; i++) {
              byte[] number = Integer.toString(i).getBytes(UTF_8);
              connection.hashCommands().hSet("hash".getBytes(UTF_8), number, number);
            }
            return null;
          };
      assertThat(template.executePipelined(fill)).hasSize(2000).containsOnly(true);
      // The first call falls back from EVALSHA to EVAL, and the second finds the script.
      RedisScript<Long> script = RedisScript.of(ADD, Long.class);
      assertThat(template.execute(script, List.of("counter"), "3")).isEqualTo(3L);
      assertThat(template.execute(script, List.of("counter"), "4")).isEqualTo(7L);
      ScanOptions options = ScanOptions.scanOptions().match("1*").count(50).build();
      try (var fields = template.opsForHash().scan("hash", options)) {
        assertThat(fields.stream().distinct())
            .hasSize(1111)
            .allMatch(field -> field.getKey().equals(field.getValue()));
      }
    } finally {
      factory.destroy();
    }
  }
}

package io.redquake.testing;

import java.util.Map;

/** A database in which a search for big keys must find exactly {@link #ELEMENTS}. */
public final class PlantedKeys {
  /** Each big key as it is shown, with its count of elements. */
  public static final Map<String, Long> ELEMENTS =
      Map.ofEntries(
          Map.entry("big:string", 1L),
          Map.entry("big:severe", 1L),
          Map.entry("\"bin\\xff\\x00\\n\"", 1L),
          Map.entry("big:hash", 5_001L),
          Map.entry("big:list", 5_001L),
          Map.entry("big:set", 5_001L),
          Map.entry("big:numbers", 5_001L),
          Map.entry("big:zset", 5_001L),
          Map.entry("big:stream", 5_001L),
          Map.entry("big:heavy", 3L),
          Map.entry("big:one-huge-field", 2_000L));

  /**
   * Takes the number of ordinary keys: 80% strings, the rest small collections. Those named "edge"
   * are exactly at a limit, or look larger than they are when few elements are sampled.
   */
  public static final String SCRIPT =
      """
      for i = 1, tonumber(ARGV[1]) do
        local kind = i % 20
        if kind == 0 then redis.call('HSET', 'user:' .. i, 'name', 'n' .. i, 'age', i % 90)
        elseif kind == 1 then redis.call('RPUSH', 'feed:' .. i, i, 'a', 'b')
        elseif kind == 2 then redis.call('SADD', 'tags:' .. i, i, 'x', 'y')
        elseif kind == 3 then redis.call('ZADD', 'rank:' .. i, 1, 'a', i, 'b')
        else redis.call('SET', 'item:' .. i, redis.sha1hex(i)) end
      end
      for prefix, count in pairs({['big:'] = 5001, ['edge:'] = 5000}) do
        for i = 1, count do
          redis.call('HSET', prefix .. 'hash', 'field:' .. i, 'value:' .. i)
          redis.call('RPUSH', prefix .. 'list', i % 7)
          redis.call('SADD', prefix .. 'set', 'member:' .. i)
          redis.call('SADD', prefix .. 'numbers', i)
          redis.call('ZADD', prefix .. 'zset', i, 'member:' .. i)
          redis.call('XADD', prefix .. 'stream', i .. '-1', 'n', i)
        end
      end
      redis.call('SET', 'edge:string', string.rep('x', 10240))
      redis.call('SET', 'big:string', string.rep('x', 10241))
      redis.call('SET', 'big:severe', string.rep('x', 1048577))
      redis.call('SET', 'bin\\255\\0\\n', string.rep('x', 20000))
      for i = 1, 3 do redis.call('HSET', 'big:heavy', i, string.rep('x', 4000000)) end
      for i = 1, 2000 do
        redis.call('HSET', 'big:one-huge-field', i, string.rep('x', i == 777 and 11000000 or 5))
        redis.call('HSET', 'edge:few-long-fields', i, string.rep('x', i <= 8 and 900000 or 5))
      end
      redis.call('EXPIRE', 'big:hash', 3600)
      redis.call('EXPIRE', 'big:set', 3600)
      redis.call('EXPIRE', 'big:list', 7200)
      """;

  private PlantedKeys() {}
}

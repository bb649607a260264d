package io.redquake.protocol.differential;

import java.util.List;

/** Lua scripts that take one key and one argument, and whose replies depend on nothing else. */
final class Scripts {
  static final List<String> ALL =
      List.of(
          "return {KEYS[1], ARGV[1], #ARGV[1]}",
          "return redis.call('GET', KEYS[1])",
          "return redis.pcall('GET', KEYS[1])",
          "return redis.call('SET', KEYS[1], ARGV[1])",
          "return redis.call('INCRBY', KEYS[1], ARGV[1])",
          "return redis.pcall('INCRBY', KEYS[1], ARGV[1])",
          "redis.call('RPUSH', KEYS[1], ARGV[1], 3.5, 1e15) return redis.call('LLEN', KEYS[1])",
          "redis.call('APPEND', KEYS[1], ARGV[1]) return redis.call('LLEN', KEYS[1])",
          "return redis.call('BLPOP', KEYS[1], 0)",
          "return redis.call('ZRANGE', KEYS[1], 0, 3, 'WITHSCORES')",
          "redis.setresp(3) return redis.call('ZRANGE', KEYS[1], 0, 3, 'WITHSCORES')",
          "redis.setresp(3) return {redis.call('HGET', KEYS[1], ARGV[1]) == nil}",
          "return type(redis.call('HGET', KEYS[1], ARGV[1]))",
          "return redis.call('TYPE', KEYS[1])",
          "return redis.call('NOSUCHCOMMAND')",
          "return redis.call('GET')",
          "return redis.call('MULTI')",
          "return redis.call('GET', {})",
          "return {1, 2.9, -2.9, 'x', true, false, nil, 7}",
          "return {{}, {{'deep'}}, {ok = 'fine'}, {err = 'CODE nested'}}",
          "return true",
          "return false",
          "redis.setresp(3) return {true, false}",
          "return {double = 3.25}",
          "return {map = {a = 1}}",
          "return {set = {a = true}}",
          "return {big_number = '123456789012345678901234567890'}",
          "return {verbatim_string = {format = 'txt', string = 'text'}}",
          "return redis.status_reply('PONG')",
          "return redis.error_reply('MYERROR failed')",
          "return redis.sha1hex(ARGV[1])",
          "return tostring(tonumber(ARGV[1]))",
          "return cjson.encode({ARGV[1], 1.5, {}, true})",
          "return cjson.decode(cjson.encode({ARGV[1]}))",
          "return cmsgpack.pack(ARGV[1], 300, -1.5, {1, 2})",
          "return {cmsgpack.unpack(cmsgpack.pack(ARGV[1], {1, {2}}))}",
          "return struct.pack('>I2c0', #ARGV[1], ARGV[1])",
          "return bit.tohex(bit.bxor(#ARGV[1], bit.lshift(1, 31)))",
          "error('raised')",
          "return undefined_name",
          "created = 1",
          "return (",
          "#!lua flags=no-writes\nreturn redis.call('DEL', KEYS[1])");

  private Scripts() {}
}

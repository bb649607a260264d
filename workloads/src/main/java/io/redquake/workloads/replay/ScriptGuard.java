package io.redquake.workloads.replay;

import io.redquake.workloads.replay.CapturedKeys.Places;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Lua that goes in front of a script and keeps it under a key prefix, whichever branch it takes. A
 * key that the script names by itself gets the prefix, and a command that is not listed is an
 * error. The prefix is one more argument, so that every run loads the same text.
 */
final class ScriptGuard {
  /** On one line, so that the script's errors keep their line numbers. */
  private static final String LUA =
      """
      local redis, _G, getfenv, load, loadstring = (function(real, prefix, listed)
        local function confined(run)
          return function(name, ...)
            local places = listed[string.upper(name)]
            if not places then
              error('Redquake cannot keep ' .. name .. ' to the keys of this run')
            end
            local words, count = {...}, select('#', ...)
            local last = places[2] < 0 and count + 1 + places[2] or math.min(places[2], count)
            for place = places[1], last, places[3] do
              if string.sub(words[place], 1, #prefix) ~= prefix then
                words[place] = prefix .. words[place]
              end
            end
            return run(name, unpack(words, 1, count))
          end
        end
        local calls = {call = confined(real.call), pcall = confined(real.pcall)}
        return setmetatable(calls, {__index = real})
      end)(redis, table.remove(ARGV), {%s})
      local server = redis;
      """
          .replaceAll("\\s+", " ");

  private ScriptGuard() {}

  /** The names of {@code commands} are in capitals, and need no quoting. */
  static String around(String source, Map<String, Places> commands) {
    String listed =
        commands.entrySet().stream()
            .map(command -> entry(command.getKey(), command.getValue()))
            .collect(Collectors.joining(","));
    int body = source.startsWith("#!") ? source.indexOf('\n') + 1 : 0;
    return source.substring(0, body) + LUA.formatted(listed) + source.substring(body);
  }

  private static String entry(String name, Places places) {
    return "['%s']={%s,%s,%s}".formatted(name, places.first(), places.last(), places.step());
  }
}

package io.redquake.server.script.lua;

/** {@code math.random} on POSIX's lrand48, so that a seed gives the numbers it gives in Redis. */
final class RandomLibrary {
  private static final long MULTIPLIER = 0x5deece66dL;
  private static final long INCREMENT = 0xb;
  private static final long STATE_MASK = (1L << 48) - 1;
  private static final long LOW_SEED_BITS = 0x330e;

  private long state = System.nanoTime() & STATE_MASK;

  private RandomLibrary() {}

  static void push(LuaVm vm) {
    RandomLibrary library = new RandomLibrary();
    vm.stack().pushTable(0, 2);
    vm.define("random", library::random);
    vm.define("randomseed", library::seed);
  }

  private int seed(LuaStack lua) {
    state = ((long) lua.checkNumber(1) << 16 | LOW_SEED_BITS) & STATE_MASK;
    return 0;
  }

  private int random(LuaStack lua) {
    state = (state * MULTIPLIER + INCREMENT) & STATE_MASK;
    double fraction = (double) ((state >>> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
    int arguments = lua.top();
    if (arguments > 2) {
      throw LuaError.of("wrong number of arguments");
    }
    if (arguments == 0) {
      lua.push(fraction);
      return 1;
    }
    int low = arguments == 2 ? (int) (long) lua.checkNumber(1) : 1;
    int high = (int) (long) lua.checkNumber(arguments);
    if (low > high) {
      throw lua.badArgument(arguments, "interval is empty");
    }
    lua.push(Math.floor(fraction * (1.0 + high - low)) + low);
    return 1;
  }
}

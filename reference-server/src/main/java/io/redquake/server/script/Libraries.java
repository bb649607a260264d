package io.redquake.server.script;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.script.lua.LuaError;
import io.redquake.server.script.lua.LuaStack;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The function libraries. They are data: saved, logged and replicated as keys are. */
public final class Libraries {
  /** What becomes of the libraries that are there already. */
  enum Policy {
    APPEND,
    REPLACE,
    FLUSH
  }

  private static final long LOAD_LIMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Scripting scripting;
  private final Map<String, Library> libraries = new LinkedHashMap<>();
  private final Map<Slice, Script> functions = new HashMap<>();
  private @Nullable Engine engine;

  /** What the library that is loading has registered so far. */
  private @Nullable Map<String, Script> registering;

  private long loadStartNanos;

  Libraries(Scripting scripting) {
    this.scripting = scripting;
  }

  public List<byte[]> sources() {
    return libraries.values().stream().map(library -> library.source().bytes()).toList();
  }

  /** Adds a library and returns its name, or throws {@link CommandException}. */
  public String load(byte[] source, boolean replace) {
    String name = nameOf(shebangOf(source));
    if (!replace && has(name)) {
      throw new CommandException("ERR Library '" + name + "' already exists");
    }
    install(List.of(compile(source)), Policy.REPLACE);
    return name;
  }

  public void clear() {
    libraries.clear();
    functions.clear();
    if (engine != null) {
      engine.close();
      engine = null;
    }
  }

  Collection<Library> all() {
    return libraries.values();
  }

  private boolean has(String libraryName) {
    return libraries.containsKey(libraryName);
  }

  @Nullable Script function(Slice name) {
    Script function = functions.get(name);
    return function != null ? function : functions.get(key(name.toString()));
  }

  /** The names of functions, unlike those of libraries, match in any case. */
  private static Slice key(String function) {
    return Slice.of(function.toLowerCase(Locale.ROOT));
  }

  int functionCount() {
    return functions.size();
  }

  long usedBytes() {
    return engine == null ? 0 : engine.usedBytes();
  }

  Engine engine() {
    if (engine == null) {
      engine = scripting.newFunctionEngine(this::register, this::hasLoadedTooLong);
    }
    return engine;
  }

  boolean delete(String name) {
    Library library = libraries.remove(name);
    if (library != null) {
      library.functions().keySet().forEach(function -> functions.remove(key(function)));
      release(library.functions());
    }
    return library != null;
  }

  /** Adds all of the libraries, or throws and changes nothing. */
  void add(List<byte[]> sources, Policy policy) {
    List<Library> compiled = new ArrayList<>();
    try {
      sources.forEach(source -> compiled.add(compile(source)));
    } catch (CommandException refused) {
      compiled.forEach(library -> release(library.functions()));
      throw refused;
    }
    install(compiled, policy);
  }

  private void install(List<Library> arriving, Policy policy) {
    Set<String> leaving = new HashSet<>(policy == Policy.FLUSH ? libraries.keySet() : Set.of());
    if (policy == Policy.REPLACE) {
      arriving.forEach(library -> leaving.add(library.name()));
    }
    String clash = findClash(arriving, leaving);
    if (clash != null) {
      arriving.forEach(library -> release(library.functions()));
      throw new CommandException("ERR " + clash + " already exists");
    }
    leaving.forEach(this::delete);
    for (Library library : arriving) {
      libraries.put(library.name(), library);
      library.functions().forEach((name, function) -> functions.put(key(name), function));
    }
  }

  private @Nullable String findClash(List<Library> arriving, Set<String> leaving) {
    Set<Slice> freed = new HashSet<>();
    for (String name : leaving) {
      Library library = libraries.get(name);
      if (library != null) {
        library.functions().keySet().forEach(function -> freed.add(key(function)));
      }
    }
    Set<String> newLibraries = new HashSet<>();
    Set<Slice> newFunctions = new HashSet<>();
    for (Library library : arriving) {
      String name = library.name();
      if (!newLibraries.add(name) || (has(name) && !leaving.contains(name))) {
        return "Library " + name;
      }
      for (String function : library.functions().keySet()) {
        boolean taken = functions.containsKey(key(function)) && !freed.contains(key(function));
        if (!newFunctions.add(key(function)) || taken) {
          return "Function " + function;
        }
      }
    }
    return null;
  }

  private static Shebang shebangOf(byte[] source) {
    String invalid = "ERR Invalid library metadata";
    Shebang shebang = Shebang.of(source, invalid, invalid);
    if (shebang == null) {
      throw new CommandException("ERR Missing library metadata");
    }
    return shebang;
  }

  private static String nameOf(Shebang shebang) {
    String name = null;
    for (String option : shebang.options()) {
      if (!option.regionMatches(true, 0, "name=", 0, "name=".length())) {
        throw new CommandException("ERR Invalid metadata value given: " + option);
      }
      if (name != null) {
        throw new CommandException(
            "ERR Invalid metadata value, name argument was given multiple times");
      }
      name = option.substring("name=".length());
    }
    if (name == null) {
      throw new CommandException("ERR Library name was not given");
    }
    if (!Registration.isValidName(name)) {
      throw new CommandException(Registration.BAD_NAME);
    }
    if (!shebang.engine().equalsIgnoreCase("lua")) {
      throw new CommandException("ERR Engine '" + shebang.engine() + "' not found");
    }
    return name;
  }

  private Library compile(byte[] source) {
    scripting.requireIdle();
    Shebang shebang = shebangOf(source);
    String name = nameOf(shebang);
    int code = engine().compile(source, shebang.end(), "ERR Error compiling function: ");
    Map<String, Script> registered = new LinkedHashMap<>();
    registering = registered;
    loadStartNanos = System.nanoTime();
    try {
      engine().runLibrary(code);
    } catch (CommandException failed) {
      release(registered);
      throw failed;
    } finally {
      registering = null;
      engine().release(code);
    }
    if (registered.isEmpty()) {
      throw new CommandException("ERR No functions registered");
    }
    return new Library(name, Slice.of(source), registered);
  }

  private void release(Map<String, Script> released) {
    released.values().forEach(function -> engine().release(function.reference()));
  }

  private int register(LuaStack lua) {
    if (registering == null) {
      throw LuaError.reply(
          "ERR redis.register_function can only be called on FUNCTION LOAD command");
    }
    new Registration(lua).addTo(registering);
    return 0;
  }

  private boolean hasLoadedTooLong() {
    return System.nanoTime() - loadStartNanos > LOAD_LIMIT_NANOS;
  }
}

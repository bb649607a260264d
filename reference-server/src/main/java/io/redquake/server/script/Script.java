package io.redquake.server.script;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A compiled script or function.
 *
 * @param name a function's name, or a script's SHA-1
 * @param reference under which its engine keeps it
 * @param declaresFlags false for a script without a shebang, which is judged call by call
 */
record Script(
    String name,
    int reference,
    boolean declaresFlags,
    Set<ScriptFlag> flags,
    @Nullable String description) {
  boolean has(ScriptFlag flag) {
    return flags.contains(flag);
  }
}

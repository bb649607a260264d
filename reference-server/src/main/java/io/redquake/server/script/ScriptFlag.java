package io.redquake.server.script;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a script or a function may declare about itself. */
enum ScriptFlag {
  NO_WRITES,
  ALLOW_OOM,
  ALLOW_STALE,
  NO_CLUSTER,
  ALLOW_CROSS_SLOT_KEYS;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static @Nullable ScriptFlag named(String label) {
    for (ScriptFlag flag : values()) {
      if (flag.label().equals(label)) {
        return flag;
      }
    }
    return null;
  }
}

package io.redquake.server.script;

import io.redquake.server.config.Config;
import org.jspecify.annotations.Nullable;

/** What a script or a function may declare about itself. */
enum ScriptFlag {
  NO_WRITES,
  ALLOW_OOM,
  ALLOW_STALE,
  NO_CLUSTER,
  ALLOW_CROSS_SLOT_KEYS;

  String label() {
    return Config.spell(this);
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

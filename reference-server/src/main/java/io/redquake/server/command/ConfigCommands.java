package io.redquake.server.command;

import static io.redquake.server.dispatch.Flags.ADMIN;
import static io.redquake.server.dispatch.Flags.LOADING;
import static io.redquake.server.dispatch.Flags.NO_SCRIPT;
import static io.redquake.server.dispatch.Flags.STALE;

import io.redquake.server.Server;
import io.redquake.server.base.CommandException;
import io.redquake.server.base.Glob;
import io.redquake.server.base.Slice;
import io.redquake.server.config.Config;
import io.redquake.server.config.ConfigException;
import io.redquake.server.config.ConfigWriter;
import io.redquake.server.config.Setting;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CONFIG. */
public final class ConfigCommands {
  private final Server server;
  private final Config config;
  private final Setting<Permission> protectedSettings;

  private ConfigCommands(Server server) {
    this.server = server;
    config = server.config();
    protectedSettings = config.choice("enable-protected-configs", Permission.NO).immutable();
  }

  public static void register(Server server) {
    ConfigCommands commands = new ConfigCommands(server);
    Command config = server.commands().family("server").container("config");
    int flags = ADMIN | NO_SCRIPT | LOADING | STALE;
    config.sub("get", -3, flags, commands::get).help("<pattern> ...", "Show settings.");
    config
        .sub("set", -4, flags, commands::set)
        .help("<name> <value> ...", "Change settings, all or none.");
    config.sub("resetstat", 2, flags, commands::resetStatistics).help("", "Clear INFO's counters.");
    config.sub("rewrite", 2, flags, commands::rewrite).help("", "Save the settings to their file.");
  }

  private void get(Call call) {
    Map<String, String> found = new LinkedHashMap<>();
    for (int i = 2; i < call.count(); i++) {
      Setting<?> exact = config.find(call.text(i));
      if (exact != null) {
        found.put(call.text(i), exact.text());
        continue;
      }
      Slice pattern = Slice.of(call.text(i).toLowerCase(Locale.ROOT));
      config
          .all()
          .forEach((name, setting) -> {
            if (Glob.matches(pattern, Slice.of(name))) {
              found.put(name, setting.text());
            }
          });
    }
    call.reply().map(found.size());
    found.forEach(call.reply()::field);
  }

  private void set(Call call) {
    for (int i = 2; i < call.count(); i++) {
      Setting<?> setting = config.find(call.text(i));
      if (setting != null && setting.isSensitive()) {
        call.redact(i + 1);
      }
    }
    if (call.count() % 2 != 0) {
      throw CommandException.syntax();
    }
    Map<Setting<?>, String> changes = new LinkedHashMap<>();
    for (int i = 2; i < call.count(); i += 2) {
      if (changes.put(settable(call, i), call.text(i + 1)) != null) {
        throw failure(call.text(i), "duplicate parameter");
      }
    }
    apply(changes);
    call.reply().ok();
  }

  private Setting<?> settable(Call call, int index) {
    Setting<?> setting = config.find(call.text(index));
    if (setting == null) {
      throw new CommandException(
          "ERR Unknown option or number of arguments for CONFIG SET - '"
              + call.excerpt(index)
              + "'");
    }
    if (setting.isImmutable()) {
      throw failure(call.text(index), "can't set immutable config");
    }
    if (setting.isProtected() && !protectedSettings.get().allows(call.client())) {
      throw failure(call.text(index), "can't set protected config");
    }
    return setting;
  }

  private static void apply(Map<Setting<?>, String> changes) {
    Map<Setting<?>, String> before = new LinkedHashMap<>();
    List<Setting<?>> notified = new ArrayList<>();
    String current = "";
    try {
      for (Map.Entry<Setting<?>, String> change : changes.entrySet()) {
        Setting<?> setting = change.getKey();
        current = setting.name();
        before.put(setting, setting.text());
        setting.parse(change.getValue());
      }
      for (Setting<?> setting : changes.keySet()) {
        current = setting.name();
        if (!setting.text().equals(before.get(setting))) {
          notified.add(setting);
          setting.notifyListeners();
        }
      }
    } catch (ConfigException e) {
      before.forEach(Setting::parse);
      notified.forEach(Setting::notifyListeners);
      throw failure(current, e.getMessage());
    }
  }

  private static CommandException failure(String name, @Nullable String reason) {
    return new CommandException(
        "ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + reason);
  }

  private void resetStatistics(Call call) {
    server.stats().reset();
    server.keyspace().resetCounters();
    server.commands().allWithSubcommands().forEach(command -> command.stats().reset());
    call.reply().ok();
  }

  private void rewrite(Call call) {
    Path file = server.configFile();
    if (file == null) {
      throw new CommandException("ERR The server is running without a config file");
    }
    try {
      ConfigWriter.rewrite(config, file);
    } catch (IOException e) {
      throw new CommandException("ERR Rewriting config file: " + e.getMessage());
    }
    call.reply().ok();
  }
}

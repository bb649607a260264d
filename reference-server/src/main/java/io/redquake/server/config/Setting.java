package io.redquake.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One option of redis.conf, the command line and CONFIG, with its current value. */
public final class Setting<T> {
  private final Config config;
  private final String name;
  private final T initial;
  private final Function<String, T> parser;
  private final Function<T, String> formatter;
  private final List<Runnable> listeners = new ArrayList<>();
  private T value;
  private boolean immutable;
  private boolean isProtected;
  private boolean sensitive;
  private boolean manyWords;
  private boolean accumulating;

  Setting(
      Config config,
      String name,
      T initial,
      Function<String, T> parser,
      Function<T, String> formatter) {
    this.config = config;
    this.name = name;
    this.initial = initial;
    this.value = initial;
    this.parser = parser;
    this.formatter = formatter;
  }

  public T get() {
    return value;
  }

  /** Changes the value without telling the listeners. */
  public void set(T newValue) {
    value = newValue;
  }

  public String name() {
    return name;
  }

  public String text() {
    return formatter.apply(value);
  }

  public boolean isDefault() {
    return text().equals(formatter.apply(initial));
  }

  /** Changes the value without telling the listeners, or throws {@link ConfigException}. */
  public void parse(String text) {
    value = parser.apply(text);
  }

  public Setting<T> alias(String otherName) {
    config.register(otherName, this);
    return this;
  }

  /** Fixed once the server has started. */
  public Setting<T> immutable() {
    immutable = true;
    return this;
  }

  /** CONFIG SET needs {@code enable-protected-configs}. */
  public Setting<T> protect() {
    isProtected = true;
    return this;
  }

  /** Kept out of the slow log and of error messages. */
  public Setting<T> sensitive() {
    sensitive = true;
    return this;
  }

  /** Takes several words in a file; the parser gets them joined by blanks. */
  public Setting<T> manyWords() {
    manyWords = true;
    return this;
  }

  /** As {@link #manyWords}, and repeated lines add up, as those of {@code save} do. */
  public Setting<T> accumulating() {
    accumulating = true;
    return manyWords();
  }

  /**
   * Runs after CONFIG SET has changed the value, not at start-up. To refuse it, throw {@link
   * ConfigException}: the old value is put back and the listener runs again.
   */
  public Setting<T> onChange(Runnable listener) {
    listeners.add(listener);
    return this;
  }

  public void notifyListeners() {
    listeners.forEach(Runnable::run);
  }

  public boolean isImmutable() {
    return immutable;
  }

  public boolean isProtected() {
    return isProtected;
  }

  public boolean isSensitive() {
    return sensitive;
  }

  boolean takesManyWords() {
    return manyWords;
  }

  boolean isAccumulating() {
    return accumulating;
  }
}

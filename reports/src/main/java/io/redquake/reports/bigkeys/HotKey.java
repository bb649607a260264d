package io.redquake.reports.bigkeys;

/**
 * One of the most used keys.
 *
 * @param uses a count of commands, or the server's logarithmic counter from 0 to 255
 */
public record HotKey(KeyName name, long database, long uses, Source source) {
  public enum Source {
    CAPTURE,
    LFU_COUNTER
  }
}

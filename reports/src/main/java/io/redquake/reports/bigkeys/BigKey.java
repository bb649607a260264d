package io.redquake.reports.bigkeys;

import org.jspecify.annotations.Nullable;

/**
 * A key over a limit. What could not be learnt is null.
 *
 * @param prefix the part of its name that it is totalled under
 * @param node the cluster's primary that has it; empty outside a cluster
 * @param type as TYPE spells it
 * @param bytes a string's length, or an estimate of the memory that any other value takes
 * @param ttlMillis from the scan's start or the dump's making; null if it never expires
 */
public record BigKey(
    KeyName name,
    String prefix,
    String node,
    long database,
    String type,
    @Nullable Long elements,
    @Nullable Long bytes,
    @Nullable String encoding,
    @Nullable Long ttlMillis,
    boolean severe) {

  public boolean estimated() {
    return !type.equals("string");
  }

  public long bytesOrZero() {
    return bytes == null ? 0 : bytes;
  }

  /** What to do about it: how to read it, keep it small and remove it. */
  public String advice() {
    return switch (type) {
      case "string" ->
          "Read parts with GETRANGE. Compress it, or split it into a hash's fields or several"
              + " keys. Remove it with UNLINK.";
      case "hash" ->
          "Read with HMGET or HSCAN, never HGETALL. Shard it by a hash of the field. Remove it"
              + " with UNLINK, or with HSCAN and HDEL in batches.";
      case "list" ->
          "Read short ranges with LRANGE. Cap it with LTRIM, or shard it by time. Remove it with"
              + " UNLINK, or with LTRIM in batches.";
      case "set" ->
          "Read with SISMEMBER or SSCAN, never SMEMBERS. Shard it by a hash of the member. Remove"
              + " it with UNLINK, or with SSCAN and SREM in batches.";
      case "zset" ->
          "Read with ZRANGE and a LIMIT, or ZSCAN. Trim it with ZREMRANGEBYSCORE, or shard it."
              + " Remove it with UNLINK, or with ZREMRANGEBYRANK in batches.";
      case "stream" ->
          "Read with a COUNT. Trim it with XADD or XTRIM and MAXLEN ~, and XACK what is pending."
              + " Remove it with UNLINK.";
      default -> "Read it in parts, or shard it over several keys. Remove it with UNLINK.";
    };
  }
}

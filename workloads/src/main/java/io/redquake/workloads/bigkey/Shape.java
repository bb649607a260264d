package io.redquake.workloads.bigkey;

/** The types of big key, and their commands' names. */
enum Shape {
  STRING("SET", "STRLEN", "", "DEL"),
  HASH("HSET", "HLEN", "HSCAN", "HDEL"),
  LIST("RPUSH", "LLEN", "", "LTRIM"),
  SET("SADD", "SCARD", "SSCAN", "SREM"),
  ZSET("ZADD", "ZCARD", "ZSCAN", "ZREM");

  final String add;
  final String size;
  final String scan;
  final String remove;

  Shape(String add, String size, String scan, String remove) {
    this.add = add;
    this.size = size;
    this.scan = scan;
    this.remove = remove;
  }

  /** Whether it is scanned by a cursor, and has elements that come and go. */
  boolean hasTable() {
    return !scan.isEmpty();
  }
}

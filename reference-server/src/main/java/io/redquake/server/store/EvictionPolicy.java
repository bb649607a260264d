package io.redquake.server.store;

/** The values of {@code maxmemory-policy}. */
public enum EvictionPolicy {
  VOLATILE_LRU,
  VOLATILE_LFU,
  VOLATILE_RANDOM,
  VOLATILE_TTL,
  ALLKEYS_LRU,
  ALLKEYS_LFU,
  ALLKEYS_RANDOM,
  NOEVICTION;

  public boolean countsFrequency() {
    return this == VOLATILE_LFU || this == ALLKEYS_LFU;
  }

  boolean evictsAnyKey() {
    return this == ALLKEYS_LRU || this == ALLKEYS_LFU || this == ALLKEYS_RANDOM;
  }

  boolean isRandom() {
    return this == VOLATILE_RANDOM || this == ALLKEYS_RANDOM;
  }
}

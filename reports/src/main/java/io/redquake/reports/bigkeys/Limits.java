package io.redquake.reports.bigkeys;

import io.redquake.reports.text.Show;

/** What a key must be over to be big. */
public record Limits(
    long stringBytes, long severeStringBytes, long elements, long collectionBytes) {
  private static final int SEVERE_ELEMENTS_FACTOR = 100;
  private static final int SEVERE_BYTES_FACTOR = 10;

  public boolean isBig(boolean isString, long elementCount, long bytes) {
    return isString ? bytes > stringBytes : elementCount > elements || bytes > collectionBytes;
  }

  public boolean isSevere(boolean isString, long elementCount, long bytes) {
    return isString
        ? bytes > severeStringBytes
        : elementCount > SEVERE_ELEMENTS_FACTOR * elements
            || bytes > SEVERE_BYTES_FACTOR * collectionBytes;
  }

  String describe() {
    return "strings over %s, collections over %s or %s"
        .formatted(
            Show.bytes(stringBytes), Show.count(elements, "element"), Show.bytes(collectionBytes));
  }
}

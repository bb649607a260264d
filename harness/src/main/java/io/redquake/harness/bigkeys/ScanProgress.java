package io.redquake.harness.bigkeys;

/** Hears how far a scan is, and may stop it. */
@FunctionalInterface
public interface ScanProgress {
  /**
   * Returns whether to go on.
   *
   * @param share from 0 to 1; NaN if the total is not known
   */
  boolean reached(double share, long scanned, long found);
}

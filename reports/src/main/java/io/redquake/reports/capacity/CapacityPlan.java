package io.redquake.reports.capacity;

import java.util.List;

/**
 * A search's {@code capacity.json}, written again before each step. A stored format.
 *
 * @param steps run directories relative to the search's, in the order in which they ran
 * @param finished false while the search goes on, and so if it was interrupted
 */
public record CapacityPlan(int format, String command, List<String> steps, boolean finished) {}

package io.redquake.reports.render;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** The content of a directory's four reports. */
public interface Report {
  Summary summary();

  /** Tables that {@code summary.md} keeps folded. */
  List<Table> details();

  ObjectNode result();

  String html();
}

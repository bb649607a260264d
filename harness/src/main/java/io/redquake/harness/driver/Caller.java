package io.redquake.harness.driver;

import java.util.List;

/** One of the load's connections, as a user of a client library. It reports to a link. */
interface Caller {
  /** Hands commands to the library. It is called on the load thread, and so must not block. */
  void call(List<Request> requests);

  void close();
}

package io.redquake.protocol.differential;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Commands that belong together, such as a transaction, or a random pop and the deletion that makes
 * two servers agree again. A sequence stays comparable when whole steps are left out of it.
 */
public record Step(List<Request> requests) {
  public Step {
    requests = List.copyOf(requests);
  }

  @Override
  public String toString() {
    return requests.stream().map(Request::toString).collect(Collectors.joining("\n"));
  }
}

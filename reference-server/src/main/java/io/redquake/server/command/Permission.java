package io.redquake.server.command;

import io.redquake.server.dispatch.Client;
import io.redquake.server.dispatch.Link;

/** Who may use something dangerous: the values of {@code enable-debug-command} and its like. */
enum Permission {
  NO,
  YES,
  LOCAL;

  boolean allows(Client client) {
    Link link = client.link();
    return this == YES || (this == LOCAL && link != null && link.isLocal());
  }
}

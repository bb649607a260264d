/** Both ends of Redis's replication protocol. Every connection begins with a full sync. */
package io.redquake.server.replication;

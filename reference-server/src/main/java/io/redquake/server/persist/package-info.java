/** Dump files and the append-only log, in Redis's own formats. */
package io.redquake.server.persist;

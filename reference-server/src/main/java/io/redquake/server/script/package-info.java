/** EVAL, FUNCTION and the {@code redis} table: what joins Lua to the server. */
package io.redquake.server.script;

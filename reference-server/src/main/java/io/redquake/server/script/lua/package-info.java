/**
 * PUC Lua 5.1 in a sandbox, with the libraries that Redis adds. It knows nothing of the server.
 *
 * <p>Lua raises errors with {@code longjmp}, which must never cross a Java frame. Three rules see
 * to that. Java calls only what runs no Lua code, except {@code lua_pcall}. Scripts cannot make
 * finalizers, and the allocator that can refuse memory is installed only while Lua code runs, so
 * those calls cannot fail. And a Java function that fails returns normally, leaving a hook behind
 * that raises the error.
 */
package io.redquake.server.script.lua;

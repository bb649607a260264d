/** Redis's dump format (RDB): files, and the payloads of DUMP and FUNCTION DUMP. */
package io.redquake.protocol.rdb;

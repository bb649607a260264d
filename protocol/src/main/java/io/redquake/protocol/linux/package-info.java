/** The binding to Linux's io_uring, through which the harness and the server move bytes. */
package io.redquake.protocol.linux;

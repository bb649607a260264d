package io.redquake.workloads.kit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.protocol.resp.ReplyReader;
import io.redquake.protocol.resp.RespWriter;
import io.redquake.protocol.script.Sha1;
import io.redquake.workloads.api.Session;
import io.redquake.workloads.api.WorkloadContext;

/** Lua on the server: a script that is called by EVALSHA, or a function that is called by FCALL. */
public final class Routine {
  private static final byte[] NO_SCRIPT = "NOSCRIPT".getBytes(US_ASCII);
  private static final byte[] NO_FUNCTION = "ERR Function not found".getBytes(US_ASCII);

  public enum Via {
    SCRIPT,
    FUNCTION
  }

  private final Via via;
  private final byte[] source;
  private final byte[] handle;
  private final String library;

  private Routine(Via via, String source, String handle, String library) {
    this.via = via;
    this.source = source.getBytes(UTF_8);
    this.handle = handle.getBytes(UTF_8);
    this.library = library;
  }

  public static Routine script(String source) {
    return new Routine(Via.SCRIPT, source, sha1(source), "");
  }

  /** A script's text as it is, or as the body of a function in a library of its own. */
  public static Routine of(Via via, WorkloadContext context, String body) {
    if (via == Via.SCRIPT) {
      return script(body);
    }
    String name = uniqueName(context);
    // On one line with the body's first, so that errors name the right lines but for the shebang.
    String source =
        "#!lua name=%s\nredis.register_function('%1$s', function(KEYS, ARGV) %s\nend)"
            .formatted(name, body);
    return library(source, name, name);
  }

  /** One function of a whole library. */
  public static Routine library(String source, String library, String function) {
    return new Routine(Via.FUNCTION, source, function, library);
  }

  /** The name of a workload's function library, which no other run or workload has. */
  public static String uniqueName(WorkloadContext context) {
    return libraryPrefix(context.keyPrefix()) + sha1(context.name()).substring(0, 8);
  }

  /** How the names of all function libraries of the run with this key prefix begin. */
  public static String libraryPrefix(String keyPrefix) {
    return "redquake_" + sha1(keyPrefix).substring(0, 12) + "_";
  }

  public void load(Session session) {
    if (via == Via.SCRIPT) {
      session.call("SCRIPT", "LOAD", source);
    } else {
      session.call("FUNCTION", "LOAD", "REPLACE", source);
    }
  }

  /** Removes a function's library. A script stays, since only all could be removed at once. */
  public void unload(Session session) {
    if (via == Via.FUNCTION) {
      session.attempt("FUNCTION", "DELETE", library);
    }
  }

  /** Whether the reply says that the server does not have it, as after a restart. */
  public boolean isMissing(ReplyReader reply) {
    return reply.isError(via == Via.SCRIPT ? NO_SCRIPT : NO_FUNCTION)
        && !Errors.scriptMayHaveHappened(reply.text());
  }

  /**
   * Writes a call up to its keys, and returns the number of commands begun.
   *
   * @param withSource whether to send the source too, for a server that does not have it
   */
  public int writeHead(RespWriter out, int keys, int arguments, boolean withSource) {
    boolean loadsLibrary = withSource && via == Via.FUNCTION;
    if (loadsLibrary) {
      out.command("FUNCTION", "LOAD", "REPLACE", source);
    }
    out.array(3L + keys + arguments);
    if (via == Via.FUNCTION) {
      out.bulk("FCALL").bulk(handle);
    } else {
      out.bulk(withSource ? "EVAL" : "EVALSHA").bulk(withSource ? source : handle);
    }
    out.bulk(keys);
    return loadsLibrary ? 2 : 1;
  }

  private static String sha1(String text) {
    return Sha1.hex(text.getBytes(UTF_8));
  }
}

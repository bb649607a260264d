package io.redquake.harness.client;

import io.redquake.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a server is and how to log in to it.
 *
 * @param tls null for a plain connection
 */
public record Endpoint(Address address, @Nullable Tls tls, Login login) {

  public sealed interface Address {}

  /** A host's name is resolved anew for every connection. */
  public record Tcp(String host, int port) implements Address {
    @Override
    public String toString() {
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  public record Unix(String path) implements Address {
    @Override
    public String toString() {
      return path;
    }
  }

  /** The state that every new connection is put in. */
  public record Login(
      @Nullable String user, @Nullable String password, int database, boolean resp3) {
    public static final Login NONE = new Login(null, null, 0, false);

    /** Writes the commands that log in, and returns their names in order. */
    public List<String> write(RespWriter out) {
      List<String> names = new ArrayList<>();
      if (password != null) {
        out.command(
            user == null ? new Object[] {"AUTH", password} : new Object[] {"AUTH", user, password});
        names.add("AUTH");
      }
      if (resp3) {
        out.command("HELLO", 3);
        names.add("HELLO");
      }
      if (database != 0) {
        out.command("SELECT", database);
        names.add("SELECT");
      }
      return names;
    }

    /** A server that does not know AUTH quotes its arguments in the error. */
    public String withoutPassword(String serverText) {
      if (password == null) {
        return serverText;
      }
      int arguments = serverText.indexOf(", with args beginning with");
      return (arguments < 0 ? serverText : serverText.substring(0, arguments))
          .replace(password, "***");
    }

    @Override
    public String toString() {
      return "Login[user=" + user + ", database=" + database + ", resp3=" + resp3 + "]";
    }
  }

  public static Endpoint loopback(int port) {
    return new Endpoint(new Tcp("127.0.0.1", port), null, Login.NONE);
  }

  /** The same server by another way, such as a proxy. TLS still checks the server's own name. */
  public Endpoint via(Address other) {
    return new Endpoint(other, tls, login);
  }

  /** Another node of the same group. An empty host means this one's, as in a cluster's replies. */
  public Endpoint sibling(String host, int port) {
    String known = host.isEmpty() && address instanceof Tcp own ? own.host() : host;
    // Nodes often go by bare addresses, which no certificate names; the group's name stands in.
    return new Endpoint(new Tcp(known, port), tls, login);
  }

  public Endpoint with(Login other) {
    return new Endpoint(address, tls, other);
  }

  @Override
  public String toString() {
    return address.toString();
  }
}

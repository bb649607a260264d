package io.redquake.harness.client;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.redquake.workloads.settings.UsageException;
import java.nio.file.Path;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * TLS to one server, whose certificate is always checked.
 *
 * @param serverName the name that the certificate must have, whatever address is dialled
 */
public record Tls(SslContext context, String serverName, int port) {

  /**
   * Reads PEM files.
   *
   * @param authority trusted instead of the JDK's authorities
   * @param certificate with {@code key}, identifies the client
   */
  public static Tls load(
      Endpoint.Tcp server,
      @Nullable Path authority,
      @Nullable Path certificate,
      @Nullable Path key) {
    try {
      SslContextBuilder builder =
          SslContextBuilder.forClient()
              .sslProvider(SslProvider.JDK)
              .endpointIdentificationAlgorithm("HTTPS");
      if (authority != null) {
        builder.trustManager(authority.toFile());
      }
      if (certificate != null && key != null) {
        builder.keyManager(certificate.toFile(), key.toFile());
      }
      return new Tls(builder.build(), server.host(), server.port());
    } catch (SSLException | IllegalArgumentException e) {
      throw new UsageException("The TLS files cannot be used: " + e.getMessage());
    }
  }

  public SslHandler newHandler(ByteBufAllocator allocator) {
    return context.newHandler(allocator, serverName, port);
  }
}

package io.redquake.harness.transport;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.redquake.harness.client.Endpoint;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Linux's {@code sockaddr} structures. */
final class SocketAddresses {
  private static final short AF_UNIX = 1;
  private static final short AF_INET = 2;
  private static final short AF_INET6 = 10;

  private SocketAddresses() {}

  static MemorySegment resolve(Endpoint.Address address) throws UnknownHostException {
    return switch (address) {
      case Endpoint.Unix unix -> {
        byte[] path = unix.path().getBytes(UTF_8);
        yield MemorySegment.ofBuffer(begin(AF_UNIX, path.length + 3).put(path).clear());
      }
      case Endpoint.Tcp tcp -> {
        InetAddress host = InetAddress.getByName(tcp.host());
        ByteBuffer bytes =
            host instanceof Inet6Address ipv6
                ? begin(AF_INET6, 28)
                    .putShort((short) tcp.port())
                    .putInt(0)
                    .put(host.getAddress())
                    .order(ByteOrder.nativeOrder())
                    .putInt(ipv6.getScopeId())
                : begin(AF_INET, 16).putShort((short) tcp.port()).put(host.getAddress());
        yield MemorySegment.ofBuffer(bytes.clear());
      }
    };
  }

  static int family(MemorySegment address) {
    return address.get(JAVA_SHORT, 0);
  }

  private static ByteBuffer begin(short family, int bytes) {
    ByteBuffer buffer = Arena.ofAuto().allocate(bytes, 8).asByteBuffer();
    return buffer.order(ByteOrder.nativeOrder()).putShort(family).order(ByteOrder.BIG_ENDIAN);
  }
}

package io.redquake.server.net;

import io.redquake.server.config.ConfigException;
import io.redquake.server.config.ConfigLoader;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** The listening sockets. */
final class Listeners {
  private final NetSettings settings;
  private final Selector selector;
  private final List<ServerSocketChannel> channels = new ArrayList<>();

  Listeners(NetSettings settings, Selector selector) {
    this.settings = settings;
    this.selector = selector;
  }

  /** With {@code anyFreePort}, the system chooses the port and the setting is given it. */
  void open(boolean anyFreePort) {
    if (anyFreePort) {
      settings.port.set(0);
      settings.bind.set(settings.bind.isDefault() ? "127.0.0.1" : settings.bind.get());
    }
    if (anyFreePort || settings.port.get() != 0) {
      List<String> addresses = new ArrayList<>(List.of(settings.bind.get().split(" +", -1)));
      // Java's IPv6 wildcard takes IPv4 too, and so cannot be bound beside that one.
      if (addresses.stream().anyMatch(address -> address.matches("-?(\\*|0\\.0\\.0\\.0)"))
          && addresses.removeIf(address -> address.matches("-?::\\*?"))) {
        listenOnTcp("-::*");
      }
      if (channels.isEmpty()) {
        addresses.forEach(this::listenOnTcp);
      }
    }
    if (!settings.unixSocket.get().isEmpty()) {
      listenOnUnixSocket(ConfigLoader.toPath(settings.unixSocket.get()));
    }
    if (channels.isEmpty()) {
      throw new ConfigException("Configured to not listen anywhere");
    }
  }

  /** A leading hyphen marks an address that the machine need not have. */
  private void listenOnTcp(String spelling) {
    boolean optional = spelling.startsWith("-");
    String name = optional ? spelling.substring(1) : spelling;
    if (name.isEmpty()) {
      return;
    }
    try {
      InetAddress address =
          InetAddress.getByName(name.equals("*") ? "0.0.0.0" : name.equals("::*") ? "::" : name);
      ServerSocketChannel channel =
          ServerSocketChannel.open(
              address.getAddress().length == 4
                  ? StandardProtocolFamily.INET
                  : StandardProtocolFamily.INET6);
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      listen(channel, new InetSocketAddress(address, settings.port.get()));
      settings.port.set(channel.socket().getLocalPort());
    } catch (IOException | UnsupportedOperationException e) {
      if (!optional || (e instanceof BindException && isOfThisMachine(name))) {
        throw new ConfigException(
            "Could not listen on " + name + ":" + settings.port.get() + ": " + e.getMessage(), e);
      }
    }
  }

  /** Were a taken port passed over, clients of "localhost" could reach another server. */
  private static boolean isOfThisMachine(String name) {
    try {
      return NetworkInterface.getByInetAddress(InetAddress.getByName(name)) != null;
    } catch (IOException unknown) {
      return false;
    }
  }

  private void listenOnUnixSocket(Path path) {
    try {
      if (!Files.isRegularFile(path) && !Files.isDirectory(path)) {
        Files.deleteIfExists(path);
      }
      listen(
          ServerSocketChannel.open(StandardProtocolFamily.UNIX), UnixDomainSocketAddress.of(path));
      int mode = Integer.parseInt(settings.unixSocketPermissions.get(), 8);
      if (mode != 0) {
        StringBuilder letters = new StringBuilder();
        for (int bit = 0; bit < 9; bit++) {
          letters.append((mode & 0400 >> bit) != 0 ? "rwx".charAt(bit % 3) : '-');
        }
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(letters.toString()));
      }
    } catch (IOException | NumberFormatException e) {
      throw new ConfigException("Could not listen on " + path + ": " + e.getMessage(), e);
    }
  }

  private void listen(ServerSocketChannel channel, SocketAddress address) throws IOException {
    try {
      channel.bind(address, settings.backlog.get()).configureBlocking(false);
      channel.register(selector, SelectionKey.OP_ACCEPT);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    channels.add(channel);
  }

  void resumeAccepting() {
    for (ServerSocketChannel channel : channels) {
      channel.keyFor(selector).interestOps(SelectionKey.OP_ACCEPT);
    }
  }

  void close() throws IOException {
    for (ServerSocketChannel channel : channels) {
      if (channel.getLocalAddress() instanceof UnixDomainSocketAddress address) {
        Files.deleteIfExists(address.getPath());
      }
      channel.close();
    }
    channels.clear();
  }
}

package io.redquake.server.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What the process has used of the machine. Only Linux tells user and system time apart. */
record ProcessUsage(double userSeconds, double systemSeconds, long residentBytes) {
  private static final Path STAT = Path.of("/proc/self/stat");
  private static final Path STATUS = Path.of("/proc/self/status");
  private static final double TICKS_PER_SECOND = 100;

  static ProcessUsage now() {
    try {
      String stat = Files.readString(STAT, ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      String status = Files.readString(STATUS, ISO_8859_1);
      int resident = status.indexOf("VmRSS:") + "VmRSS:".length();
      return new ProcessUsage(
          Long.parseLong(fields[11]) / TICKS_PER_SECOND,
          Long.parseLong(fields[12]) / TICKS_PER_SECOND,
          1024
              * Long.parseLong(status.substring(resident, status.indexOf("kB", resident)).strip()));
    } catch (IOException notLinux) {
      Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
      return new ProcessUsage(cpu.toNanos() / 1e9, 0, Runtime.getRuntime().totalMemory());
    }
  }
}

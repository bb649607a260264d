package io.redquake.benchmarks;

import java.io.IOException;

/** JMH's own command line, under a name that {@code benchmarks/run} reaches. */
public final class Jmh {
  private Jmh() {}

  public static void main(String[] arguments) throws IOException {
    org.openjdk.jmh.Main.main(arguments);
  }
}

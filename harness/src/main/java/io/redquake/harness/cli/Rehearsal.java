package io.redquake.harness.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.harness.run.Interrupt;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Goes through the usual commands, so that {@code libexec/make-cache} sees their classes. */
public final class Rehearsal {
  /** Large enough to be read in parts, as real dumps are. */
  private static final int STRING_BYTES = 1 << 20;

  /** Two big strings that expire together, a small set, and a checksum of 0, which is none. */
  private static final String DUMP =
      "REDIS0009\372\5ctime\0011"
          + ("\374\0\0\0\0\0\7\0\0\0\1k\200\0\20\0\0" + "v".repeat(STRING_BYTES))
          + ("\374\0\0\0\0\0\7\0\0\0\1\377\200\0\20\0\0" + "v".repeat(STRING_BYTES))
          + "\13\1s\12\2\0\0\0\1\0\0\0\7\0"
          + "\377\0\0\0\0\0\0\0\0";

  private Rehearsal() {}

  /** The arguments are a scratch folder and the cache's name. */
  public static void main(String[] arguments) throws IOException {
    Locale.setDefault(Locale.ROOT);
    Path scratch = Path.of(arguments[0]);
    if (arguments[1].equals("dump")) {
      Path dump = Files.writeString(scratch.resolve("dump.rdb"), DUMP, ISO_8859_1);
      String json = scratch + "/keys.json";
      Main.main(new String[] {"bigkeys", "--rdb", "" + dump, "--elements", "0", "--json", json});
      return;
    }
    execute("--help");
    execute("validate", "tour");
    execute(
        "run",
        "--workload=cache,transfer",
        "--keys=100",
        "--rate=1000",
        "--warmup=0s",
        "--duration=200ms",
        "--out=" + scratch.resolve("run"));
    System.exit(0);
  }

  private static void execute(String... arguments) {
    PrintWriter out = new PrintWriter(System.out, true, ISO_8859_1);
    if (Main.execute(out, out, new Interrupt(), arguments) == Main.BAD_USAGE) {
      System.exit(Main.BAD_USAGE);
    }
  }
}

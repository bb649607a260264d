package io.redquake.harness.bigkeys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.redquake.protocol.rdb.RdbException;
import io.redquake.protocol.rdb.RdbKey;
import io.redquake.protocol.rdb.RdbReader;
import io.redquake.protocol.rdb.RdbString;
import io.redquake.protocol.rdb.RdbSurveyor;
import io.redquake.protocol.rdb.RdbType;
import io.redquake.protocol.rdb.ValueSize;
import io.redquake.protocol.resp.Decimals;
import io.redquake.reports.bigkeys.HotKey;
import io.redquake.reports.text.Show;
import io.redquake.workloads.settings.UsageException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.OptionalInt;

/** Finds the big keys of a dump file. */
public final class DumpScan implements RdbSurveyor {
  private static final long PROGRESS_BYTES = 4 << 20;
  private static final int SHARED_INTEGER_DIGITS = 4;
  private static final int LONGEST_EMBEDDED_STRING = 44;

  private final Findings findings;
  private final OptionalInt database;
  private final ScanProgress progress;
  private final long fileBytes;
  private long madeEpochMillis;
  private long nextProgressOffset;

  private DumpScan(Path file, OptionalInt database, Findings findings, ScanProgress progress)
      throws IOException {
    this.findings = findings;
    this.database = database;
    this.progress = progress;
    this.fileBytes = Files.size(file);
    this.madeEpochMillis = Files.getLastModifiedTime(file).toMillis();
  }

  /** Returns false if it was stopped. A file that cannot be read is a {@link UsageException}. */
  public static boolean run(
      Path file, OptionalInt database, Findings findings, ScanProgress progress)
      throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new UsageException(
          file + (Files.exists(file) ? ": not a regular file that can be read" : ": no such file"));
    }
    try {
      DumpScan scan = new DumpScan(file, database, findings, progress);
      long unread = scan.fileBytes - RdbReader.read(file, scan);
      if (unread > 0) {
        findings.note(
            "The dump is followed by %s that were not read, such as an append-only log's commands."
                .formatted(Show.bytes(unread)));
      }
      return true;
    } catch (RdbException e) {
      throw new UsageException(file + ": " + e.getMessage());
    } catch (InterruptedIOException stopped) {
      return false;
    }
  }

  @Override
  public void auxiliary(RdbString name, RdbString value) {
    if (new String(name.copy(), ISO_8859_1).equals("ctime")) {
      long seconds = Decimals.parse(value.bytes(), value.offset(), value.length(), -1);
      madeEpochMillis = seconds < 0 ? madeEpochMillis : seconds * 1000;
    }
  }

  @Override
  public void key(RdbKey key, ValueSize size) throws InterruptedIOException {
    if (key.offset() >= nextProgressOffset) {
      nextProgressOffset = key.offset() + PROGRESS_BYTES;
      if (!progress.reached(
          (double) key.offset() / fileBytes, findings.scanned(), findings.found())) {
        throw new InterruptedIOException();
      }
    }
    boolean expires = key.expiresAtMillis() != RdbKey.ABSENT;
    if ((database.isPresent() && key.database() != database.getAsInt())
        || (expires && key.expiresAtMillis() < madeEpochMillis)) {
      return;
    }
    findings.countScanned(1);
    if (findings.isAmongHottest(key.frequency())) {
      if (key.type() == RdbType.STRING && size.bytes() <= SHARED_INTEGER_DIGITS) {
        findings.note(
            "If the server had no maxmemory, keys that hold the same small integer may have shared one counter of uses.");
      }
      findings.addHot(
          key.name().copy(), key.database(), key.frequency(), HotKey.Source.LFU_COUNTER);
    }
    long bytes = size.bytes() + size.parts() * bytesPerPart(key.type());
    if (findings.limits().isBig(key.type() == RdbType.STRING, size.elements(), bytes)) {
      boolean module = key.type() == RdbType.MODULE;
      findings.add(
          new Findings.Seen(
              key.name().copy(),
              "",
              key.database(),
              module ? size.moduleType() : typeName(key.type().kind()),
              module ? Findings.NONE : size.elements(),
              bytes,
              encoding(key.type(), size),
              expires ? key.expiresAtMillis() - madeEpochMillis : Findings.NONE));
    }
  }

  /** What a server spends on an element or a node beside its content; servers differ in it. */
  private static int bytesPerPart(RdbType type) {
    return switch (type.kind()) {
      case STRING, MODULE -> 0;
      case ARRAY -> 12;
      case SET -> 28;
      case HASH -> 36;
      case LIST -> 56;
      case SORTED_SET -> 72;
      case STREAM -> 96;
    };
  }

  private static String typeName(RdbType.Kind kind) {
    return kind == RdbType.Kind.SORTED_SET ? "zset" : kind.name().toLowerCase(Locale.ROOT);
  }

  /** As OBJECT ENCODING named it on the server that wrote the file. */
  private static String encoding(RdbType type, ValueSize size) {
    return switch (type) {
      case STRING -> size.bytes() > LONGEST_EMBEDDED_STRING ? "raw" : "embstr";
      case MODULE, EARLY_MODULE -> "raw";
      case LIST, LIST_OF_ZIPLISTS, LIST_OF_LISTPACKS -> "quicklist";
      case SET, HASH, EARLY_EXPIRING_HASH, EXPIRING_HASH, VALKEY_EXPIRING_HASH -> "hashtable";
      case SORTED_SET, SORTED_SET_TEXT_SCORES -> "skiplist";
      case HASH_ZIPMAP -> "zipmap";
      case SET_INTSET -> "intset";
      case LIST_ZIPLIST, HASH_ZIPLIST, SORTED_SET_ZIPLIST -> "ziplist";
      case SET_LISTPACK, HASH_LISTPACK, SORTED_SET_LISTPACK -> "listpack";
      case EARLY_EXPIRING_HASH_LISTPACK, EXPIRING_HASH_LISTPACK -> "listpackex";
      case STREAM_1, STREAM_2, STREAM_3, STREAM_4, STREAM_5 -> "stream";
      case ARRAY -> "sliced-array";
    };
  }
}

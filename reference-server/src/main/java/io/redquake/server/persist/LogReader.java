package io.redquake.server.persist;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.ArgumentsBuilder;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** Reads the commands of a log, and tells a tail that was cut off from damage. */
final class LogReader {
  enum Found {
    COMMAND,
    END,
    CUT_OFF,
    DAMAGE
  }

  private static final int MAX_DIGITS = 10;

  private final MemorySegment file;
  private final long end;
  private final ArgumentsBuilder arguments = new ArgumentsBuilder();
  private long at;
  private long annotationsStart;
  private long commandStart;
  private long wordLength;
  private Found problem = Found.DAMAGE;

  LogReader(MemorySegment file, long start) {
    this.file = file;
    this.at = start;
    // After a power cut, some file systems show what was never written as zeros.
    long last = file.byteSize();
    while (last > start && file.get(JAVA_BYTE, last - 1) == 0) {
      last--;
    }
    this.end = last;
  }

  /** Where the command last read, or tried, starts. */
  long commandStart() {
    return commandStart;
  }

  /** The command last read. It lasts until the next. */
  Arguments arguments() {
    return arguments.build();
  }

  /** Returns anything but {@link Found#DAMAGE}, which it throws. */
  Found next(Path name) throws DamagedFileException {
    Found found = parse(true);
    long stop = at;
    if (found == Found.DAMAGE) {
      throw new DamagedFileException(name, "Not a command", stop);
    }
    if (found == Found.CUT_OFF && !isLengthNoted() && wholeCommandsFollow()) {
      throw new DamagedFileException(name, "A length reaches over later commands", stop);
    }
    return found == Found.END && end < file.byteSize() ? Found.CUT_OFF : found;
  }

  /** Whether one of the command's {@link LengthNotes} confirms the length last read. */
  private boolean isLengthNoted() {
    MemorySegment note = MemorySegment.ofArray(LengthNotes.noteOf(wordLength));
    long size = note.byteSize();
    return LongStream.rangeClosed(annotationsStart, commandStart - size)
        .anyMatch(start -> file.asSlice(start, size).mismatch(note) < 0);
  }

  /** A damaged length looks like a cut, but "repairing" that would drop all that follows. */
  private boolean wholeCommandsFollow() {
    for (long start = at + 2; start < end; start++) {
      if (byteAt(start) == '*' && byteAt(start - 1) == '\n' && byteAt(start - 2) == '\r') {
        LogReader rest = new LogReader(file.asSlice(0, end), start);
        Found found = Found.COMMAND;
        while (found == Found.COMMAND) {
          found = rest.parse(false);
        }
        if (found == Found.END) {
          return true;
        }
        start = rest.at - 1;
      }
    }
    return false;
  }

  private Found parse(boolean keep) {
    annotationsStart = at;
    commandStart = at;
    while (at < end && byteAt(at) == '#') {
      if (!skipAnnotation()) {
        return Found.CUT_OFF;
      }
      commandStart = at;
    }
    if (at == end) {
      return Found.END;
    }
    long count = header('*');
    if (count <= 0) {
      return count == 0 ? Found.DAMAGE : problem;
    }
    arguments.clear();
    for (long i = 0; i < count; i++) {
      wordLength = header('$');
      if (wordLength < 0) {
        return problem;
      }
      if (wordLength > end - at) {
        return Found.CUT_OFF;
      }
      if (keep) {
        int start = arguments.reserve((int) wordLength);
        MemorySegment.copy(file, JAVA_BYTE, at, arguments.buffer(), start, (int) wordLength);
      }
      at += wordLength;
      if (!skips('\r') || !skips('\n')) {
        return problem;
      }
    }
    return Found.COMMAND;
  }

  private boolean skipAnnotation() {
    while (at < end) {
      if (byteAt(at++) == '\n') {
        return true;
      }
    }
    return false;
  }

  /** Returns the line's number, or -1 with {@link #problem} set. */
  private long header(char type) {
    if (!skips(type)) {
      return -1;
    }
    long start = at;
    long number = 0;
    while (at < end && at - start < MAX_DIGITS && byteAt(at) >= '0' && byteAt(at) <= '9') {
      number = number * 10 + byteAt(at++) - '0';
    }
    if ((at == start && at < end) || number > Integer.MAX_VALUE - 16) {
      problem = Found.DAMAGE;
      return -1;
    }
    return skips('\r') && skips('\n') ? number : -1;
  }

  private boolean skips(char expected) {
    if (at < end && byteAt(at) == expected) {
      at++;
      return true;
    }
    problem = at == end ? Found.CUT_OFF : Found.DAMAGE;
    return false;
  }

  private byte byteAt(long offset) {
    return file.get(JAVA_BYTE, offset);
  }
}

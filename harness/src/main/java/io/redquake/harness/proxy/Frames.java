package io.redquake.harness.proxy;

import java.util.Arrays;

/**
 * Splits a stream of commands or replies into frames without holding more than the first bytes of
 * one. It judges nothing: what is not RESP counts as a line, as an inline command is.
 */
final class Frames {
  /** Enough for a command's name, or for the error that an unknown command gets. */
  static final int HEAD_BYTES = 256;

  private static final long MAX_SIZE = 1L << 40;

  /** Takes every byte of the stream once, in order. */
  interface Listener {
    /** A frame begins: all of it, or its first {@link #HEAD_BYTES}. */
    void head(byte[] bytes);

    void rest(byte[] bytes);
  }

  private final Listener listener;
  private final byte[] head = new byte[HEAD_BYTES];
  private int headLength;
  private long valuesLeft = 1;
  private long contentLeft;
  private boolean inLine;
  private byte type;
  private long size;

  Frames(Listener listener) {
    this.listener = listener;
  }

  void accept(byte[] bytes) {
    for (int from = 0; from < bytes.length; ) {
      int end = scan(bytes, from);
      int forHead = Math.min(end - from, HEAD_BYTES - headLength);
      System.arraycopy(bytes, from, head, headLength, forHead);
      headLength += forHead;
      boolean complete = valuesLeft == 0;
      if (forHead > 0 && (complete || headLength == HEAD_BYTES)) {
        listener.head(Arrays.copyOf(head, headLength));
      }
      if (from + forHead < end) {
        listener.rest(Arrays.copyOfRange(bytes, from + forHead, end));
      }
      if (complete) {
        headLength = 0;
        valuesLeft = 1;
      }
      from = end;
    }
  }

  /** The stream has ended, perhaps inside a frame. */
  void finish() {
    if (headLength > 0 && headLength < HEAD_BYTES) {
      listener.head(Arrays.copyOf(head, headLength));
      headLength = 0;
    }
  }

  /** Returns the offset after the current frame, or after the bytes if it goes on. */
  private int scan(byte[] bytes, int from) {
    int at = from;
    while (at < bytes.length && valuesLeft > 0) {
      if (contentLeft > 0) {
        int skipped = (int) Math.min(contentLeft, bytes.length - at);
        at += skipped;
        contentLeft -= skipped;
        valuesLeft -= contentLeft == 0 ? 1 : 0;
      } else {
        scanLine(bytes[at++]);
      }
    }
    return at;
  }

  private void scanLine(byte next) {
    if (!inLine) {
      inLine = true;
      type = next;
      size = 0;
    } else if (next == '-') {
      size = -1;
    } else if (next >= '0' && next <= '9' && size >= 0) {
      size = Math.min(size * 10 + (next - '0'), MAX_SIZE);
    }
    if (next != '\n') {
      return;
    }
    inLine = false;
    switch (size < 0 ? '_' : (char) type) {
      case '$', '=', '!' -> contentLeft = size + 2;
      case '*', '~', '>' -> valuesLeft += size - 1;
      case '%' -> valuesLeft += 2 * size - 1;
      case '|' -> valuesLeft += 2 * size;
      default -> valuesLeft--;
    }
  }
}

package io.redquake.server.dispatch;

import java.util.Map;
import java.util.TreeMap;

/** The server-wide counters of INFO that CONFIG RESETSTAT clears. */
public final class Stats {
  private static final int MAX_ERROR_CODES = 128;
  private static final int MAX_CODE_LENGTH = 32;

  public final Map<String, Long> errorsByCode = new TreeMap<>();
  public long commands;
  public long errors;
  public long connections;
  public long rejectedConnections;
  public long evictedClients;
  public long inputBytes;
  public long outputBytes;
  public long reads;
  public long writes;
  public long threadedReads;
  public long threadedWrites;
  public long queryLimitDisconnections;
  public long outputLimitDisconnections;

  /** Counts an error reply, whose text begins with its code. */
  public void countError(String text) {
    errors++;
    int blank = text.indexOf(' ');
    String code = blank < 0 || blank >= MAX_CODE_LENGTH ? "ERR" : text.substring(0, blank);
    // Scripts can make up codes without end.
    if (errorsByCode.size() < MAX_ERROR_CODES || errorsByCode.containsKey(code)) {
      errorsByCode.merge(code, 1L, Long::sum);
    }
  }

  public void reset() {
    errorsByCode.clear();
    commands = 0;
    errors = 0;
    connections = 0;
    rejectedConnections = 0;
    evictedClients = 0;
    inputBytes = 0;
    outputBytes = 0;
    reads = 0;
    writes = 0;
    threadedReads = 0;
    threadedWrites = 0;
    queryLimitDisconnections = 0;
    outputLimitDisconnections = 0;
  }
}

package io.redquake.protocol.resp;

/** The bytes are not RESP, or are past one of its limits here. The stream cannot go on. */
public final class RespException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RespException(String message) {
    super(message);
  }
}

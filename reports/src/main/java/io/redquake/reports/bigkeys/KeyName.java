package io.redquake.reports.bigkeys;

/**
 * A key's name, which may be any bytes, in the forms that the outputs need.
 *
 * @param shown the name itself if it is ordinary text, or else {@code quoted}
 * @param quoted in double quotes, with the escapes that {@code redis-cli} reads back
 */
public record KeyName(String shown, String quoted, String base64) {}

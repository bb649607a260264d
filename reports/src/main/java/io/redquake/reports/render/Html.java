package io.redquake.reports.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import tools.jackson.databind.node.ObjectNode;

/** Renders the precompiled templates, and gives them what a page holds inline to work offline. */
public final class Html {
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(
          null, ContentType.Html, Html.class.getClassLoader(), "gg.jte.generated.redquake");

  private Html() {}

  public static String page(String template, Object model) {
    StringOutput page = new StringOutput(1 << 18);
    TEMPLATES.render(template, model, page);
    return page.toString();
  }

  public static String styles() {
    return resource(UPLOT + "dist/uPlot.min.css") + resource("report.css");
  }

  /** The chart library with its licence, the shared helpers, and one page's own script. */
  public static String scripts(String name) {
    return String.join(
        "\n",
        "/* uPlot\n" + resource(UPLOT + "LICENSE") + "*/",
        resource(UPLOT + "dist/uPlot.iife.min.js"),
        resource("charts.js"),
        resource(name));
  }

  /** JSON that cannot end the script element that holds it. */
  public static String data(ObjectNode data) {
    return RunFiles.JSON.writeValueAsString(data).replace("<", "\\u003c");
  }

  public static String time(long epochMillis) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
        .format(Instant.ofEpochMilli(epochMillis).atOffset(ZoneOffset.UTC));
  }

  /** A position or width for a style attribute, from a share between 0 and 1. */
  public static String percent(double share) {
    return Math.round(Math.clamp(share, 0, 1) * 1000) / 10.0 + "%";
  }

  private static String resource(String name) {
    try (InputStream bytes = Objects.requireNonNull(Html.class.getResourceAsStream(name), name)) {
      return new String(bytes.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

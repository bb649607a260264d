package io.redquake.reports.render;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.BoundingBox;
import com.microsoft.playwright.options.ColorScheme;
import io.redquake.reports.Examples;
import io.redquake.reports.Reports;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.facts.Fact;
import io.redquake.reports.facts.Plan;
import io.redquake.reports.store.RunFiles;
import io.redquake.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the reports in the system's Chromium, with the network off. */
class BrowserTest {
  private static Playwright playwright;
  private static Browser browser;

  @TempDir Path directory;
  private final List<String> problems = new ArrayList<>();
  private Page page;

  @BeforeAll
  static void startBrowser() {
    Path chromium = Programs.onPath("chromium");
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    browser =
        playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(chromium));
  }

  @AfterAll
  static void stopBrowser() {
    if (playwright != null) {
      playwright.close();
    }
  }

  @AfterEach
  void nothingWentWrong() {
    if (page != null) {
      page.context().close();
    }
    assertThat(problems).isEmpty();
  }

  private void open(Path folder, int width) throws IOException {
    Reports.build(folder);
    String address = folder.resolve(RunFiles.REPORT).toUri().toString();
    page =
        browser
            .newContext(
                new Browser.NewContextOptions()
                    .setOffline(true)
                    .setColorScheme(ColorScheme.LIGHT)
                    .setViewportSize(width, 900))
            .newPage();
    page.onConsoleMessage(message -> {
      if (message.type().equals("error")) {
        problems.add(message.text());
      }
    });
    page.onPageError(problems::add);
    page.onDialog(dialog -> problems.add("a dialog opened"));
    page.onRequest(request -> {
      if (!request.url().equals(address)) {
        problems.add("a request for " + request.url());
      }
    });
    page.navigate(address);
  }

  private double number(String script) {
    return ((Number) page.evaluate(script)).doubleValue();
  }

  /** A script's expression for one of the page's charts. */
  private static String plot(String id) {
    return "[...plots].find(plot => plot.box.id === '" + id + "')";
  }

  private void drag(String id, double fromShare, double toShare) {
    page.locator("#" + id + " .u-over").scrollIntoViewIfNeeded();
    BoundingBox area = page.locator("#" + id + " .u-over").boundingBox();
    page.mouse().move(area.x + area.width * fromShare, area.y + area.height / 2);
    page.mouse().down();
    page.mouse().move(area.x + area.width * toShare, area.y + area.height / 2);
    page.mouse().up();
  }

  private String picture(String id) {
    return (String) page.evaluate("document.querySelector('#" + id + " canvas').toDataURL()");
  }

  @Test
  void aRunShowsItsVerdictTimelinesAndCauses() throws IOException {
    open(Examples.eventful().write(directory), 1280);

    assertThat(page.textContent("#verdict")).isEqualTo("pass");
    assertThat(page.locator(".tiles").boundingBox().y).isLessThan(400);
    assertThat(page.evaluate("[...plots].map(plot => plot.box.id)"))
        .isEqualTo(
            List.of(
                "latency",
                "rate",
                "errors",
                "heat",
                "cpu",
                "memory",
                "evictions",
                "hits",
                "lag",
                "busy",
                "percentiles",
                "periods"));
    assertThat(page.locator(".spike b").allTextContents())
        .containsExactly("kill fault", "HGETALL cart:7");
    assertThat(page.textContent("#faults")).contains("kill", "2.0 s to 3.0 s", "took effect");
    assertThat(page.textContent("main")).contains("127.0.0.1:7000", "75%", "appendfsync");
  }

  @Test
  void draggingZoomsEveryTimelineAndTheZoomOutlivesAChangeOfOperation() throws IOException {
    open(Examples.eventful().write(directory), 1280);

    drag("latency", 0.2, 0.4);
    page.waitForFunction(plot("memory") + ".scales.x.max < 5");
    page.selectOption("#operation", "stock.deduct");

    for (String id : List.of("latency", "heat", "memory")) {
      assertThat(number(plot(id) + ".scales.x.min")).as(id).isBetween(1.9, 2.2);
      assertThat(number(plot(id) + ".scales.x.max")).as(id).isBetween(3.9, 4.2);
    }
    assertThat(number(plot("rate") + ".data[1][2]")).as("one operation's rate").isEqualTo(500);

    page.click("#whole-run");
    assertThat(number(plot("heat") + ".scales.x.min")).isZero();

    page.locator(".spike").last().click();
    assertThat(number(plot("latency") + ".scales.x.min")).isBetween(5.0, 7.1);
  }

  @Test
  void theTableFollowsThePeriodAndTheChartsTheTheme() throws IOException {
    open(Examples.eventful().write(directory), 1280);
    String light = picture("latency");

    page.selectOption("#period", "faults");
    page.click("#theme");

    assertThat(page.locator("[data-period]:visible").getAttribute("data-period"))
        .isEqualTo("faults");
    assertThat(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        .isEqualTo("rgb(17, 20, 24)");
    assertThat(picture("latency")).isNotEqualTo(light);
  }

  @Test
  void hostileTextStaysTextAndFitsANarrowScreen() throws IOException {
    open(Examples.hostile().write(directory), 360);

    assertThat(page.textContent("#verdict")).isEqualTo("incorrect");
    assertThat(page.locator("img, a").count()).isZero();
    for (String part : List.of("h1", "#reasons", "#spikes", ".witness", "#faults", "#errors")) {
      assertThat(page.textContent(part)).as(part).contains("</script><img");
    }
    assertThat(page.locator(".witness .who b").allTextContents()).endsWith("fault", "final read");
    assertThat(number("document.documentElement.scrollWidth")).isEqualTo(360);
  }

  /** With {@code -Dreports.minutes=60} it takes a minute, and prints the figures of the manual. */
  @Test
  void aLongRunsReportStaysUnderTenMegabytesAnHour() throws IOException {
    int minutes = Integer.getInteger("reports.minutes", 4);
    SimulatedRun run = new SimulatedRun();
    run.durationMillis = minutes * 60_000L;
    run.intervalMillis = 1_000;
    run.rate = 2_000;
    run.operations = IntStream.range(0, 9).mapToObj(i -> new Plan.Operation("w", "o" + i)).toList();
    for (long at = 30_000; at < run.durationMillis; at += 60_000) {
      run.fault("pause", at, at + 1_000).serverStall(at, at + 1_000);
    }
    run.serverSamples().write(directory);

    open(directory, 1280);

    double openMillis =
        number(
            "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))");
    long bytes = Files.size(directory.resolve(RunFiles.REPORT));
    System.out.printf("%,d bytes, drawn after %.0f ms%n", bytes, openMillis);
    assertThat(bytes).isLessThan(10_000_000L * minutes / 60);
    assertThat(number(plot("latency") + ".data[0].length")).isGreaterThanOrEqualTo(minutes * 60);
  }

  @Test
  void aRunThatNeverBeganSaysWhy() throws IOException {
    open(
        new SimulatedRun()
            .with(run -> run.stopAtMillis = 0)
            .with(run -> run.end = Fact.End.error("connection refused"))
            .write(directory),
        1280);
    page.click("#theme");

    assertThat(page.textContent("#reasons")).contains("connection refused");
  }

  @Test
  void aComparisonOverlaysItsSidesForEachOperation() throws IOException {
    open(
        Examples.comparison(
            directory,
            4,
            false,
            (side, run) ->
                run.always(
                    call -> call.service *= side.equals("new") && call.operation == 1 ? 4 : 1)),
        1280);
    String all = picture("percentiles");
    assertThat(page.locator("#percentiles .u-label").allTextContents()).contains("old", "new");

    page.selectOption("#operation", "stock.deduct");
    assertThat(page.locator(".candidate .card:visible tr:has-text('p50')").textContent())
        .contains("p50 of stock.deduct", "worse");
    assertThat(picture("percentiles")).isNotEqualTo(all);

    drag("percentiles", 0.5, 0.95);
    page.waitForFunction(plot("percentiles") + ".scales.x.min > 1");
  }

  @Test
  void aSearchForCapacityDrawsLatencyAgainstThroughput() throws IOException {
    open(
        Examples.capacity(
            directory,
            true,
            Examples.step(1_000, 0.2),
            Examples.step(4_000, 9),
            Examples.step(2_000, 1)),
        1280);

    assertThat(page.textContent(".tiles")).contains("2,000/s");
    assertThat(number(plot("latency") + ".data[0].length")).isEqualTo(3);
    assertThat(page.textContent("#latency")).contains("p99 < 5ms");
  }
}

package io.redquake.reports.render;

import static org.assertj.core.api.Assertions.assertThat;

import io.redquake.reports.Examples;
import io.redquake.reports.Reports;
import io.redquake.reports.SimulatedRun;
import io.redquake.reports.store.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import tools.jackson.databind.JsonNode;

class TextFormatsTest {
  @TempDir Path directory;

  private String inJUnit(String xpath) throws Exception {
    Document document =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(directory.resolve(RunFiles.JUNIT).toFile());
    return XPathFactory.newDefaultInstance().newXPath().evaluate(xpath, document);
  }

  private String renderedSummary() throws IOException {
    var tables = List.of(TablesExtension.create());
    String markdown = Files.readString(directory.resolve(RunFiles.SUMMARY));
    return HtmlRenderer.builder()
        .extensions(tables)
        .build()
        .render(Parser.builder().extensions(tables).build().parse(markdown));
  }

  @Test
  void resultHasTheFieldsThatPipelinesRead() throws IOException {
    JsonNode result = Examples.eventful().result(directory);

    assertThat(result.get("format").asInt()).isEqualTo(1);
    assertThat(result.get("verdict").asString()).isEqualTo("pass");
    assertThat(result.get("operations").toString())
        .startsWith("{\"scheduled\":10000,\"ok\":9990,\"failed\":0,\"unknown\":10,\"unsent\":0");
    assertThat(result.get("throughput").asDouble()).isEqualTo(999);
    assertThat(result.at("/latencyMicros/p95").asDouble()).isBetween(495_000.0, 505_000.0);
    assertThat(result.at("/serviceMicros/p95").asDouble()).isLessThan(1_000);
    assertThat(result.at("/generator/cpuSeconds").asDouble()).isEqualTo(1);
    assertThat(result.at("/checks/0/outcome").asString()).isEqualTo("valid");
    assertThat(result.at("/faults/0").toString())
        .contains("\"kind\":\"kill\"", "\"startMillis\":2000", "\"endMillis\":3000")
        .contains("\"tookEffect\":true", "\"errors\":10", "\"unavailableMillis\":1000");
    assertThat(result.at("/server/cpuMicrosPerOperation").asDouble()).isBetween(333.0, 335.0);
    assertThat(result.at("/nodes/0/share").asDouble()).isEqualTo(0.75);
  }

  @Test
  void aPercentileThatTooFewSamplesSupportIsADashInTablesButMeasuredInTheResult()
      throws IOException {
    Reports.Outcome outcome =
        Reports.build(new SimulatedRun().with(run -> run.rate = 5).write(directory));

    assertThat(outcome.summary()).containsPattern("latency +50 +\\S+ ms +\\S+ ms +- +- +\\S+ ms");
    assertThat(SimulatedRun.build(directory).at("/latencyMicros/p999").asDouble()).isPositive();
  }

  @Test
  void junitHasACaseForEachThresholdAndCheck() throws Exception {
    Examples.eventful().require("p50 < 1us", "lost-writes < 1").result(directory);

    assertThat(inJUnit("count(//testcase[@name='p99 < 5s']/system-out)")).isEqualTo("1");
    assertThat(inJUnit("//testcase[@name='p50 < 1us']/failure/@type")).isEqualTo("failed");
    assertThat(inJUnit("//testcase[@name='lost-writes < 1']/error/@type"))
        .isEqualTo("inconclusive");
    assertThat(inJUnit("//testcase[@name='cache: values are whole']/@classname"))
        .isEqualTo("redquake.checkout.check");
    assertThat(inJUnit("/testsuites/testsuite/@tests")).isEqualTo(inJUnit("count(//testcase)"));
    assertThat(inJUnit("concat(//@failures, ' ', //@errors)")).isEqualTo("1 1");
  }

  @Test
  void hostileTextStaysTextInXmlMarkdownAndTheConsole() throws Exception {
    Reports.Outcome outcome = Reports.build(Examples.hostile().write(directory));

    assertThat(inJUnit("//testcase[contains(@name, 'stock')]/failure"))
        .startsWith("</script><img src=x onerror=alert(1)> ]]> &amp; [a]")
        .contains("\\x1b[2J\\x00");
    assertThat(renderedSummary())
        .contains("&lt;/script&gt;&lt;img", "&amp;amp; [a](http://x.test) **b** |", "`c`")
        .doesNotContain("<img", "<a ", "<strong", "<h1", "@all");
    assertThat(outcome.summary()).doesNotContain("\u001b", "\u0000");
  }

  @Test
  void theSummaryRendersAsAHeadingAndTables() throws IOException {
    Examples.eventful().result(directory);

    assertThat(renderedSummary())
        .contains("PASS: checkout on Redis 7.0.15</h2>", "<th>Throughput</th>", "999/s</td>")
        .contains("<td>kill</td>", "<summary>Latency spikes</summary>", "HGETALL cart:7");
  }
}

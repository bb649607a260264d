package io.redquake.reports.render;

import io.redquake.reports.text.Show;
import io.redquake.reports.verdict.Finding;
import io.redquake.reports.verdict.Verdict;
import java.io.StringWriter;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * {@code junit.xml}, with a case for each finding. What is inconclusive is an error and not a
 * skipped case, because CI servers show a skipped case as green.
 */
public final class JUnitXml {
  private final XMLStreamWriter xml;

  private JUnitXml(XMLStreamWriter xml) {
    this.xml = xml;
  }

  public static String of(Summary summary) {
    StringWriter text = new StringWriter();
    try {
      new JUnitXml(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text)).write(summary);
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return text + "\n";
  }

  private void write(Summary summary) throws XMLStreamException {
    List<Finding> findings = summary.judgement().findings();
    String suite = "redquake." + summary.name();
    LocalDateTime start =
        LocalDateTime.ofInstant(Instant.ofEpochMilli(summary.startEpochMillis()), ZoneOffset.UTC);
    xml.writeStartDocument("UTF-8", "1.0");
    open(0, "testsuites");
    open(1, "testsuite");
    attribute("name", suite);
    attribute("tests", findings.size());
    attribute("failures", findings.stream().filter(f -> element(f).equals("failure")).count());
    attribute("errors", findings.stream().filter(f -> element(f).equals("error")).count());
    attribute("skipped", 0);
    attribute("time", String.format(Locale.ROOT, "%.3f", summary.seconds()));
    attribute(
        "timestamp",
        DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(start.truncatedTo(ChronoUnit.SECONDS)));
    for (Finding finding : findings) {
      testCase(suite, finding);
    }
    open(2, "system-out");
    xml.writeCharacters(Show.plain(String.join(" ", summary.judgement().remarks())));
    xml.writeEndElement();
    close(1);
    close(0);
    xml.flush();
  }

  private void testCase(String suite, Finding finding) throws XMLStreamException {
    open(2, "testcase");
    attribute("classname", suite + "." + Show.word(finding.subject()));
    attribute("name", finding.name());
    attribute("time", 0);
    open(3, element(finding));
    if (finding.verdict() != Verdict.PASS) {
      attribute("type", finding.verdict().word());
      attribute("message", finding.sentence());
    }
    xml.writeCharacters(Show.plain(finding.detail()));
    xml.writeEndElement();
    close(2);
  }

  private static String element(Finding finding) {
    return switch (finding.verdict()) {
      case PASS -> "system-out";
      case FAILED, INCORRECT -> "failure";
      case INCONCLUSIVE, ERROR -> "error";
    };
  }

  private void attribute(String name, Object value) throws XMLStreamException {
    xml.writeAttribute(name, Show.plain(value.toString()));
  }

  private void open(int depth, String name) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
    xml.writeStartElement(name);
  }

  private void close(int depth) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
    xml.writeEndElement();
  }
}

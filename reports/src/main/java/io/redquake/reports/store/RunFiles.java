package io.redquake.reports.store;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** The names and encodings of a run directory's files. */
public final class RunFiles {
  public static final int FORMAT = 1;

  public static final String EVENTS = "events.jsonl";
  public static final String HISTOGRAMS = "latency.hlog";
  public static final String SCENARIO = "scenario.yaml";
  public static final String BASELINE = "baseline.json";
  public static final String RESULT = "result.json";
  public static final String REPORT = "report.html";
  public static final String JUNIT = "junit.xml";
  public static final String SUMMARY = "summary.md";

  // Tags in the histogram log. The first two end in the operation's place in the plan.
  static final String LATENCY_TAG = "latency.";
  static final String SERVICE_TAG = "service.";
  static final String LAG_TAG = "lag";

  public static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_INVALID_SUBTYPE)
          .changeDefaultVisibility(
              all -> all.withVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE))
          .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.ALWAYS))
          .build();

  private RunFiles() {}
}

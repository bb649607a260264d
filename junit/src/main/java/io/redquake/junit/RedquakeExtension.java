package io.redquake.junit;

import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a test a {@link Redquake} to run scenarios with:
 *
 * <pre>{@code
 * @ExtendWith(RedquakeExtension.class)
 * class CheckoutTest {
 *   @Test
 *   void survivesARestart(Redquake redquake) {
 *     redquake.run("checkout.yaml", "--duration", "10s");
 *   }
 * }
 * }</pre>
 */
public final class RedquakeExtension implements ParameterResolver {
  /** The JUnit configuration parameter that says where the run directories go. */
  public static final String RUNS_FOLDER = "redquake.runs";

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Redquake.class;
  }

  @Override
  public Redquake resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> testClass = context.getRequiredTestClass();
    return new Redquake(
        testClass,
        Path.of(context.getConfigurationParameter(RUNS_FOLDER).orElse("target/redquake-runs")),
        testClass.getSimpleName()
            + context.getTestMethod().map(method -> "-" + method.getName()).orElse(""),
        report -> context.publishReportEntry("redquake.report", report.toString()));
  }
}

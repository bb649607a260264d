package io.redquake.harness;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.redquake");

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("protocol")
        .definedBy("io.redquake.protocol..")
        .layer("server")
        .definedBy("io.redquake.server..")
        .layer("workloads")
        .definedBy("io.redquake.workloads..")
        .layer("reports")
        .definedBy("io.redquake.reports..")
        .layer("harness")
        .definedBy("io.redquake.harness..")
        .whereLayer("protocol")
        .mayNotAccessAnyLayer()
        .whereLayer("reports")
        .mayNotAccessAnyLayer()
        .whereLayer("server")
        .mayOnlyAccessLayers("protocol")
        .whereLayer("workloads")
        .mayOnlyAccessLayers("protocol")
        .whereLayer("harness")
        .mayOnlyAccessLayers("protocol", "workloads", "reports")
        .check(CLASSES);
  }

  @Test
  void theHarnessPackagesHaveNoCycles() {
    slices().matching("io.redquake.harness.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void workloadsAndReportsOpenNoSockets() {
    noClasses()
        .that()
        .resideInAnyPackage("io.redquake.workloads..", "io.redquake.reports..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("(java\\.net\\.|java\\.nio\\.channels\\.).*Socket.*|io\\.netty\\..*")
        .check(CLASSES);
  }
}

package io.redquake.harness.cli;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import picocli.CommandLine;

/**
 * Copies picocli's classes into a newer class file format, for {@code libexec/make-cache}. They are
 * built for Java 5, which Java's cache does not take, and loading them is half of a short command.
 */
public final class CacheablePicocli {
  private static final ClassTransform TO_JAVA_8 =
      ClassTransform.dropping(ClassFileVersion.class::isInstance)
          .andThen(ClassTransform.endHandler(out -> out.withVersion(ClassFile.JAVA_8_VERSION, 0)))
          // Writing the code again gives it the stack maps that this format needs.
          .andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));

  private CacheablePicocli() {}

  /** The argument is the jar to write. */
  public static void main(String[] arguments) throws IOException, URISyntaxException {
    Path jar =
        Path.of(CommandLine.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    ClassFile format = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);
    try (ZipFile original = new ZipFile(jar.toFile());
        ZipOutputStream copy = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[0])))) {
      for (ZipEntry entry : original.stream().toList()) {
        if (entry.getName().matches("picocli/.*\\.class")) {
          byte[] old = original.getInputStream(entry).readAllBytes();
          copy.putNextEntry(new ZipEntry(entry.getName()));
          copy.write(format.transformClass(format.parse(old), TO_JAVA_8));
        }
      }
    }
  }
}

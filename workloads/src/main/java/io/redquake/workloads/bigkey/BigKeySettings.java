package io.redquake.workloads.bigkey;

import static io.redquake.workloads.api.OperationType.pipelined;

import io.redquake.workloads.api.OperationType;
import io.redquake.workloads.kit.Mix;
import io.redquake.workloads.kit.Tolerance;
import io.redquake.workloads.kit.Values;
import io.redquake.workloads.settings.Settings;
import io.redquake.workloads.settings.Type;
import java.util.List;

/** The parameters of {@code bigkey}. */
record BigKeySettings(
    List<Shape> shapes,
    int stringBytes,
    int elements,
    int elementBytes,
    int keysPerType,
    int batch,
    int copies,
    Tolerance tolerance,
    List<OperationType> mix) {

  private static final long MAX_COLLECTION_BYTES = 512L << 20;

  static BigKeySettings read(Settings settings) {
    int stringBytes =
        settings.get("string-size", Type.bytes(16, 100L << 20), 256L << 10).intValue();
    int elements = settings.get("elements", Type.integer(1, 5_000_000), 2_000);
    int elementBytes =
        settings.get("element-size", Type.bytes(Values.STAMPED_BYTES, 64 << 10), 16L).intValue();
    // Several spread the load over a cluster, which is not worth it once each takes real memory.
    boolean areSmall = Math.max(stringBytes, (long) elements * elementBytes) <= 1 << 20;
    BigKeySettings read =
        new BigKeySettings(
            readShapes(settings),
            stringBytes,
            elements,
            elementBytes,
            settings.get("keys-per-type", Type.integer(1, 1_000), areSmall ? 3 : 1),
            settings.get("batch", Type.integer(1, 100_000), 500),
            settings.get("copies", Type.integer(1, 1_000), 4),
            Tolerance.read(settings),
            Mix.read(
                settings,
                pipelined("read-whole", 15),
                pipelined("scan", 10),
                pipelined("read-part", 40),
                pipelined("churn", 27),
                pipelined("copy-del", 2),
                pipelined("copy-unlink", 2),
                pipelined("copy-trim", 2),
                pipelined("copy-expire", 2)));
    if ((long) read.elements * read.elementBytes > MAX_COLLECTION_BYTES) {
      throw settings.problem(
          "elements", "'elements' times 'element-size' must be at most 512MB, to fit in one reply");
    }
    return read;
  }

  private static List<Shape> readShapes(Settings settings) {
    Type<Shape> type = Type.choice(Shape.class);
    List<Shape> shapes =
        settings
            .node("types")
            .map(node ->
                node.asList().stream().map(each -> type.read("types", each)).distinct().toList())
            .orElse(List.of(Shape.values()));
    if (shapes.isEmpty()) {
      throw settings.problem("types", "'types' must name at least one type");
    }
    settings.resolveAs("types", shapes.stream().map(type.printer()).toList());
    return shapes;
  }
}

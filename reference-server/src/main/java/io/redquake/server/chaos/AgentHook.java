package io.redquake.server.chaos;

import io.redquake.server.dispatch.Command;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Gives a Java agent something to instrument. ChaosBlade's cannot read the class files of Java 21
 * or later, so the class {@code Hook} is made here in the format of Java 17. It has an empty method
 * for each command, such as {@code get}, and {@code anyCommand} for all of them.
 */
final class AgentHook extends Experiment {
  private static final String ANY_COMMAND = "anyCommand";

  /** A class can be defined only once, however many servers share this JVM. */
  private static @Nullable Class<?> hook;

  private final Map<String, Method> methods = new HashMap<>();

  AgentHook(Set<String> commandNames) {
    for (Method method : define(commandNames).getDeclaredMethods()) {
      methods.put(method.getName(), method);
    }
  }

  @Override
  void before(Command command) {
    if (ChaosCommands.isOrdinary(command)) {
      hit();
      call(methods.get(ANY_COMMAND));
      call(methods.get(command.name()));
    }
  }

  private static void call(@Nullable Method method) {
    try {
      if (method != null) {
        method.invoke(null);
      }
    } catch (InvocationTargetException e) {
      throw new IllegalStateException(String.valueOf(e.getCause()), e);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the hook's methods are public", e);
    }
  }

  private static synchronized Class<?> define(Set<String> commandNames) {
    if (hook == null) {
      Set<String> names = new TreeSet<>(commandNames);
      names.removeIf(name -> !name.matches("\\w+"));
      names.add(ANY_COMMAND);
      byte[] bytes =
          ClassFile.of()
              .build(
                  ClassDesc.of(AgentHook.class.getPackageName(), "Hook"),
                  type -> {
                    type.withVersion(ClassFile.JAVA_17_VERSION, 0).withFlags(ClassFile.ACC_PUBLIC);
                    for (String name : names) {
                      type.withMethodBody(
                          name,
                          ConstantDescs.MTD_void,
                          ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
                          CodeBuilder::return_);
                    }
                  });
      try {
        hook = MethodHandles.lookup().defineClass(bytes);
      } catch (IllegalAccessException e) {
        throw new LinkageError("the hook is in this class's own package", e);
      }
    }
    return hook;
  }
}

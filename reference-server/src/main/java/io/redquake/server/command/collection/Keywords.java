package io.redquake.server.command.collection;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import java.util.Locale;

/** Arguments that name one of an enum's constants, in any case. */
final class Keywords {
  private Keywords() {}

  static <E extends Enum<E>> E parse(Slice word, E[] constants) {
    return parse(word, constants, CommandException.syntax().reply());
  }

  static <E extends Enum<E>> E parse(Slice word, E[] constants, String error) {
    for (E constant : constants) {
      if (constant.name().length() == word.length()
          && word.is(constant.name().toLowerCase(Locale.ROOT))) {
        return constant;
      }
    }
    throw new CommandException(error);
  }
}

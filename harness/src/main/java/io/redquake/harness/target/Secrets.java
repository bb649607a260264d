package io.redquake.harness.target;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Keeps passwords out of what Redquake prints and stores. */
public final class Secrets {
  private static final String MASK = "***";
  private static final String SETTINGS =
      "requirepass|masterauth|primaryauth|tls-key-file-pass|tls-client-key-file-pass|user";
  private static final Pattern SETTING = Pattern.compile(SETTINGS);
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?is)((?:^|[-=.{,\\s\"'])(?:"
              + SETTINGS
              + "|pass|password)(?:\\s*=|\\s*:\\s|[\"']\\s*:)).+");
  // Up to the last @, since people leave an @ or a / in a password unescaped.
  private static final Pattern URI_LOGIN = Pattern.compile("(?s)(://)([^:@/]*+:)?.*@");
  private static final Pattern QUERY = Pattern.compile("(?s)(://[^?]*+\\?)(?!db=[0-9]+$).+");
  private static final Set<String> PASSWORD_FLAGS = Set.of("-a", "--pass", "--password");

  private Secrets() {}

  /** One command-line argument, with a URI's password or a secret setting's value masked. */
  public static String strip(String argument) {
    String masked = URI_LOGIN.matcher(argument).replaceFirst("$1$2" + MASK + "@");
    masked = QUERY.matcher(masked).replaceFirst("$1" + MASK);
    return ASSIGNMENT.matcher(masked).replaceFirst("$1" + MASK);
  }

  /** A whole command line, in which a secret may also be the argument after a flag. */
  public static List<String> strip(List<String> arguments) {
    List<String> stripped = new ArrayList<>();
    boolean secretFollows = false;
    for (String argument : arguments) {
      stripped.add(secretFollows ? MASK : strip(argument));
      secretFollows =
          PASSWORD_FLAGS.contains(argument)
              || (argument.startsWith("--") && isSecretSetting(argument.substring(2)));
    }
    return stripped;
  }

  /** Whether the value of this server setting is, or may hold, a password. */
  public static boolean isSecretSetting(String name) {
    return SETTING.matcher(name.toLowerCase(Locale.ROOT)).matches();
  }

  /** Another program's output, with each of {@code secrets} masked. */
  public static String mask(String text, Collection<String> secrets) {
    String masked = text;
    for (String secret :
        secrets.stream().sorted(Comparator.comparingInt(String::length).reversed()).toList()) {
      masked = secret.isEmpty() ? masked : masked.replace(secret, MASK);
    }
    return masked;
  }
}

# shellcheck shell=sh
# Sets $jdk to the home of a Java 25 or later that has the given program, or says what to install.

is_java_25() {
  [ -x "$1/bin/$2" ] && grep -Eqs '^JAVA_VERSION="(2[5-9]|[3-9][0-9])' "$1/release"
}

find_jdk() {
  on_path=$(readlink -f "$(command -v java)" 2>/dev/null) || on_path=
  for jdk in "${JAVA_HOME:-}" "${on_path%/bin/java}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* \
    /opt/java/* /opt/*jdk* /Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    is_java_25 "$jdk" "$1" && return
  done
  echo "redquake: no JDK 25 was found. Install one (Temurin 25, or your system's openjdk-25-jdk)," \
    "or set JAVA_HOME to it." >&2
  exit 5
}

package io.redquake.server.script;

import io.redquake.server.base.Slice;
import java.util.Map;

/** A function library: its whole source, and the functions that it registered. */
record Library(String name, Slice source, Map<String, Script> functions) {}

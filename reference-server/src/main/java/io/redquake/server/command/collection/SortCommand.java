package io.redquake.server.command.collection;

import static io.redquake.server.dispatch.Flags.DENY_OOM;
import static io.redquake.server.dispatch.Flags.READONLY;
import static io.redquake.server.dispatch.Flags.WRITE;

import io.redquake.server.base.CommandException;
import io.redquake.server.base.Slice;
import io.redquake.server.dispatch.Arguments;
import io.redquake.server.dispatch.Call;
import io.redquake.server.dispatch.CommandTable;
import io.redquake.server.number.Doubles;
import io.redquake.server.store.Container;
import io.redquake.server.store.Cursor;
import io.redquake.server.store.EncodingLimits;
import io.redquake.server.store.Entry;
import io.redquake.server.store.EventClass;
import io.redquake.server.store.HashValue;
import io.redquake.server.store.ListValue;
import io.redquake.server.store.SetValue;
import io.redquake.server.store.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call of SORT or SORT_RO. Text sorts by its bytes, as in Redis under the C locale. */
final class SortCommand {
  /** An element with what it sorts by: a number, or for ALPHA a text that may be missing. */
  private record Item(Slice element, double number, @Nullable Slice text) {}

  private static final Comparator<Item> NUMERIC =
      Comparator.comparingDouble(Item::number).thenComparing(Item::element);
  private static final Comparator<Item> ALPHABETIC =
      (left, right) ->
          left.text() == null || right.text() == null
              ? Boolean.compare(left.text() != null, right.text() != null)
              : left.text().compareTo(right.text());

  private final Call call;
  private final List<String> getPatterns = new ArrayList<>();
  private @Nullable String byPattern;
  private boolean keepsOrder;
  private boolean descending;
  private boolean alpha;
  private long offset;
  private long limit = -1;
  private int storeKey;

  private SortCommand(Call call, boolean mayStore) {
    this.call = call;
    for (int i = 2; i < call.count(); i++) {
      int following = call.count() - i - 1;
      if (call.is(i, "asc") || call.is(i, "desc")) {
        descending = call.is(i, "desc");
      } else if (call.is(i, "alpha")) {
        alpha = true;
      } else if (call.is(i, "limit") && following >= 2) {
        offset = Math.max(0, call.longAt(++i));
        limit = call.longAt(++i);
      } else if (call.is(i, "store") && following > 0 && mayStore) {
        storeKey = ++i;
      } else if (call.is(i, "by") && following > 0) {
        byPattern = call.text(++i);
        keepsOrder |= !byPattern.contains("*");
      } else if (call.is(i, "get") && following > 0) {
        getPatterns.add(call.text(++i));
      } else {
        throw CommandException.syntax();
      }
    }
  }

  static void register(CommandTable.Family family, EncodingLimits limits) {
    family
        .add("sort", -2, WRITE | DENY_OOM, call -> new SortCommand(call, true).run(limits))
        .key()
        .movableKeys(SortCommand::keysOf);
    family
        .add("sort_ro", -2, READONLY, call -> new SortCommand(call, false).run(limits))
        .key()
        .movableKeys(_ -> new int[] {1});
  }

  private static int[] keysOf(Arguments words) {
    int store = 0;
    for (int i = 2; i + 1 < words.count(); i++) {
      if (words.is(i, "store")) {
        store = ++i;
      } else if (words.is(i, "limit")) {
        i += 2;
      } else if (words.is(i, "by") || words.is(i, "get")) {
        i++;
      }
    }
    return store == 0 ? new int[] {1} : new int[] {1, store};
  }

  private void run(EncodingLimits limits) {
    Container source = call.read(1, Container.class);
    if (source instanceof HashValue) {
      throw CommandException.wrongType();
    }
    if (keepsOrder
        && source instanceof SetValue
        && (storeKey != 0 || call.client().link() == null)) {
      // A set has no order, and what is stored or scripted must come out the same on a replay.
      keepsOrder = false;
      alpha = true;
      byPattern = null;
    }
    List<Slice> elements = source == null ? List.of() : keepsOrder ? slice(source) : sort(source);
    if (storeKey != 0) {
      ListValue list = new ListValue();
      output(elements, value -> list.push(false, value != null ? value : new Slice(), limits));
      call.db().changed(call.arg(storeKey), list, EventClass.LIST, "sortstore", list.size());
      propagate(list);
      call.reply().integer(list.size());
    } else {
      call.reply().array((long) elements.size() * Math.max(1, getPatterns.size()));
      output(elements, this::reply);
    }
  }

  /** Ties under BY with ALPHA fall in a set's own order, which a replay does not have. */
  private void propagate(ListValue stored) {
    if (byPattern != null && alpha && call.isPropagating()) {
      call.propagate("DEL", call.arg(storeKey));
      for (Cursor at = stored.cursor(); at.next(); ) {
        call.propagate("RPUSH", call.arg(storeKey), at.element());
      }
    }
  }

  private List<Slice> slice(Container source) {
    boolean backwards = descending && !(source instanceof SetValue);
    Span span = new Span(0, source.size()).limit(offset, limit, backwards);
    List<Slice> elements = new ArrayList<>();
    Cursor at = source.cursor();
    for (int n = 0; n < span.count(); n++) {
      elements.add(at.moveTo(span.index(n, backwards)).element().copy());
    }
    return elements;
  }

  private List<Slice> sort(Container source) {
    List<Item> items = new ArrayList<>(source.size());
    for (Cursor at = source.cursor(); at.next(); ) {
      Slice element = at.element().copy();
      Slice weight = byPattern == null ? element : lookUp(byPattern, element);
      items.add(new Item(element, alpha || weight == null ? 0 : asNumber(weight), weight));
    }
    Comparator<Item> order = alpha ? ALPHABETIC : NUMERIC;
    items.sort(descending ? order.reversed() : order);
    Span span = new Span(0, items.size()).limit(offset, limit, false);
    return items.stream().skip(span.from()).limit(span.count()).map(Item::element).toList();
  }

  private static double asNumber(Slice text) {
    double number = Doubles.parseInRange(text.bytes(), text.offset(), text.length());
    if (Double.isNaN(number)) {
      throw new CommandException("ERR One or more scores can't be converted into double");
    }
    return number == 0 ? 0 : number;
  }

  private void output(List<Slice> elements, Consumer<@Nullable Slice> sink) {
    for (Slice element : elements) {
      if (getPatterns.isEmpty()) {
        sink.accept(element);
      }
      getPatterns.forEach(pattern -> sink.accept(lookUp(pattern, element)));
    }
  }

  private void reply(@Nullable Slice value) {
    if (value == null) {
      call.reply().nullBulk();
    } else {
      call.reply().bulk(value);
    }
  }

  /** The string, or after {@code ->} the field, that the pattern names with the element for *. */
  private @Nullable Slice lookUp(String pattern, Slice element) {
    int star = pattern.indexOf('*');
    if (star < 0) {
      return pattern.equals("#") ? element : null;
    }
    int arrow = pattern.indexOf("->", star);
    boolean hasField = arrow >= 0 && arrow + 2 < pattern.length();
    String suffix = pattern.substring(star + 1, hasField ? arrow : pattern.length());
    Entry entry = call.db().read(Slice.of(pattern.substring(0, star) + element + suffix));
    if (entry != null && !hasField && entry.type() == ValueType.STRING) {
      return entry.string();
    }
    if (entry != null && hasField && entry.value() instanceof HashValue hash) {
      int index = hash.find(Slice.of(pattern.substring(arrow + 2)));
      return index < 0 ? null : hash.value(index);
    }
    return null;
  }
}

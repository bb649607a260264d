package io.redquake.workloads.custom;

import io.redquake.protocol.resp.RespWriter;
import io.redquake.workloads.kit.Digits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** RESP with variables in it, made ready so that writing it allocates nothing. */
final class Template {
  private static final long ZEROS = 0x3030_3030_3030_3030L;

  /** An argument with variables, and the constant RESP before it. */
  private static final class Slot {
    final byte[] before;
    final byte[][] literals;
    final int[] places;
    final Variable[] variables;
    final int literalBytes;

    /** If there is one variable and it is a number: by its length, all that precedes its digits. */
    final byte[][] headByDigits;

    /** There is one more literal than references, and they alternate. */
    Slot(byte[] before, List<byte[]> literals, List<Word.Reference> references) {
      this.before = before;
      this.literals = literals.toArray(byte[][]::new);
      places = references.stream().mapToInt(Word.Reference::place).toArray();
      variables = references.stream().map(Word.Reference::variable).toArray(Variable[]::new);
      literalBytes = literals.stream().mapToInt(literal -> literal.length).sum();
      boolean isOneNumber = variables.length == 1 && variables[0] instanceof Variable.Numeric;
      headByDigits = new byte[isOneNumber ? Long.BYTES + 1 : 0][];
      Arrays.setAll(
          headByDigits,
          digits ->
              new RespWriter()
                  .raw(before)
                  .header('$', literalBytes + digits)
                  .raw(literals.getFirst())
                  .toByteArray());
    }

    /** Writes all but the last literal, which belongs to the constant after it. */
    void write(RespWriter out, long[] draws) {
      long number = draws[places[0]];
      if (headByDigits.length == 0 || number < 0 || number >= Digits.LIMIT) {
        writeAny(out, draws);
        return;
      }
      long digits = Digits.of((int) number);
      int zeros = Long.numberOfTrailingZeros(digits | 1L << 56) / Byte.SIZE;
      byte[] head = headByDigits[Long.BYTES - zeros];
      int start = out.reserve(head.length + Long.BYTES);
      System.arraycopy(head, 0, out.buffer(), start, head.length);
      Digits.WORD.set(out.buffer(), start + head.length, (digits | ZEROS) >>> (zeros * Byte.SIZE));
      out.truncate(out.size() - zeros);
    }

    private void writeAny(RespWriter out, long[] draws) {
      long length = literalBytes;
      for (int i = 0; i < variables.length; i++) {
        length += variables[i].length(draws[places[i]]);
      }
      out.raw(before).header('$', length);
      for (int i = 0; i < variables.length; i++) {
        int start = out.raw(literals[i]).reserve(variables[i].length(draws[places[i]]));
        variables[i].write(draws[places[i]], out.buffer(), start);
      }
    }
  }

  /** Puts a template together from front to back. */
  static final class Builder {
    private final String prefix;
    private final List<Slot> slots = new ArrayList<>();
    private final RespWriter constant = new RespWriter();

    Builder(String prefix) {
      this.prefix = prefix;
    }

    Builder command(List<Word> words) {
      constant.array(words.size());
      return arguments(words);
    }

    Builder arguments(List<Word> words) {
      words.forEach(this::argument);
      return this;
    }

    Template build() {
      return new Template(slots.toArray(Slot[]::new), constant.toByteArray());
    }

    private void argument(Word word) {
      List<byte[]> literals = new ArrayList<>();
      List<Word.Reference> references = new ArrayList<>();
      List<Word.Part> pending = new ArrayList<>();
      for (Word.Part part : word.parts()) {
        if (part instanceof Word.Reference reference) {
          references.add(reference);
          literals.add(new Word(pending).render(prefix, new long[0]));
          pending.clear();
        } else {
          pending.add(part);
        }
      }
      literals.add(new Word(pending).render(prefix, new long[0]));
      if (references.isEmpty()) {
        constant.bulk(literals.getLast());
        return;
      }
      slots.add(new Slot(constant.toByteArray(), literals, references));
      constant.clear();
      constant.raw(literals.getLast()).raw(new byte[] {'\r', '\n'});
    }
  }

  private final Slot[] slots;
  private final byte[] tail;

  private Template(Slot[] slots, byte[] tail) {
    this.slots = slots;
    this.tail = tail;
  }

  void write(RespWriter out, long[] draws) {
    for (Slot slot : slots) {
      slot.write(out, draws);
    }
    if (tail.length == 2) {
      // Most often just the line's end, which two stores write faster than a copy.
      int start = out.reserve(2);
      out.buffer()[start] = tail[0];
      out.buffer()[start + 1] = tail[1];
    } else {
      out.raw(tail);
    }
  }
}

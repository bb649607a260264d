package io.redquake.server.store;

import io.redquake.server.base.Slice;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/**
 * The large encoding of hashes, sets and sorted sets. Entries fill positions from 0 without gaps,
 * in pages, and a {@link HashIndex} finds them. Removal moves the last entry into the gap, so a
 * random position is a fair random member, and an entry only ever moves down: a scan from the top
 * meets every entry that stays, however the index is resized meanwhile.
 */
final class EntryTable {
  private static final int OBJECT_BYTES = 48;
  private static final int PAGE_BITS = 10;
  private static final int PAGE_SIZE = 1 << PAGE_BITS;
  private static final int PAGE_MASK = PAGE_SIZE - 1;
  private static final byte[] VACANT = {};
  private static final byte[][] NO_ENTRIES = {};
  private static final double[] NO_SCORES = {};

  private final boolean scored;
  private final HashIndex index;
  private byte[][][] pages = {NO_ENTRIES};
  private double[][] scorePages = {NO_SCORES};

  /** The pages that a snapshot may still read. */
  private final BitSet sharedPages = new BitSet(0);

  private int size;
  private int capacity;
  private long entryBytes;

  EntryTable(int expectedSize, boolean scored) {
    this.scored = scored;
    index = new HashIndex(expectedSize);
  }

  int size() {
    return size;
  }

  long heapBytes() {
    int positionBytes = HeapSizes.REFERENCE_BYTES + (scored ? Double.BYTES : 0);
    return OBJECT_BYTES
        + index.heapBytes()
        + entryBytes
        + HeapSizes.array((long) capacity * positionBytes)
        + 2 * HeapSizes.array((long) pages.length * HeapSizes.REFERENCE_BYTES);
  }

  boolean isResizing() {
    return index.isResizing();
  }

  /** The key's position, or -1. */
  int find(Slice key, int hash) {
    return index.find(this, key, hash);
  }

  byte[] entry(int position) {
    return pages[position >>> PAGE_BITS][position & PAGE_MASK];
  }

  /** The entry, for overwriting its value in place. */
  byte[] writableEntry(int position) {
    return writablePage(position)[position & PAGE_MASK];
  }

  double score(int position) {
    return scorePages[position >>> PAGE_BITS][position & PAGE_MASK];
  }

  void setScore(int position, double score) {
    writablePage(position);
    scorePages[position >>> PAGE_BITS][position & PAGE_MASK] = score;
  }

  /** Allocates all that adding one entry needs. */
  void reserveOne() {
    index.reserveOne();
    if (size == capacity) {
      grow();
    }
    writablePage(size);
  }

  /** Adds an entry whose key is absent, and returns its position. */
  int add(byte[] entry, int hash) {
    reserveOne();
    pages[size >>> PAGE_BITS][size & PAGE_MASK] = entry;
    entryBytes += HeapSizes.array(entry.length);
    index.add(hash, size);
    return size++;
  }

  /** Replaces an entry by one with the same key. */
  void replace(int position, byte[] entry) {
    byte[][] page = writablePage(position);
    entryBytes += HeapSizes.array(entry.length) - HeapSizes.array(entry(position).length);
    page[position & PAGE_MASK] = entry;
  }

  void remove(int position, int hash) {
    int last = size - 1;
    index.shrinkIfSparse();
    byte[][] page = writablePage(position);
    byte[][] lastPage = writablePage(last);
    entryBytes -= HeapSizes.array(entry(position).length);
    index.remove(hash, position);
    if (position != last) {
      byte[] moved = entry(last);
      index.move(Entries.hash(moved), last, position);
      page[position & PAGE_MASK] = moved;
      if (scored) {
        setScore(position, score(last));
      }
    }
    lastPage[last & PAGE_MASK] = VACANT;
    size = last;
    if (capacity - size > PAGE_SIZE * 3 / 2) {
      capacity -= PAGE_SIZE;
      pages[capacity >>> PAGE_BITS] = NO_ENTRIES;
      scorePages[capacity >>> PAGE_BITS] = NO_SCORES;
    }
  }

  int touchIndex(int hash) {
    return index.touch(hash);
  }

  int likelyPosition(int hash) {
    return index.likelyPosition(hash);
  }

  int touchPage(int position) {
    return (Objects.isNull(entry(position)) ? 1 : 0) + (scored ? (int) score(position) : 0);
  }

  int touchEntry(int position) {
    return Entries.touch(entry(position));
  }

  EntryTable copy() {
    EntryTable copy = new EntryTable(size, false);
    for (int position = 0; position < size; position++) {
      copy.add(entry(position).clone(), Entries.hash(entry(position)));
    }
    return copy;
  }

  Cursor cursor() {
    return cursorOver(pages, scorePages);
  }

  Cursor snapshot() {
    sharedPages.set(0, Math.ceilDiv(size, PAGE_SIZE));
    return cursorOver(pages.clone(), scorePages.clone());
  }

  private Cursor cursorOver(byte[][][] entries, double[][] scores) {
    return new Cursor(size) {
      @Override
      void load(int position) {
        byte[] entry = entries[position >>> PAGE_BITS][position & PAGE_MASK];
        Entries.showKey(entry, element());
        Entries.showValue(entry, value());
        if (scored) {
          score = scores[position >>> PAGE_BITS][position & PAGE_MASK];
        }
      }
    };
  }

  private byte[][] writablePage(int position) {
    int page = position >>> PAGE_BITS;
    if (sharedPages.get(page)) {
      unshare(page);
    }
    return pages[page];
  }

  private void unshare(int page) {
    byte[][] entries = pages[page].clone();
    int used = Math.min(PAGE_SIZE, size - page * PAGE_SIZE);
    for (int i = 0; i < used; i++) {
      if (Entries.isOverwritable(entries[i])) {
        entries[i] = entries[i].clone();
      }
    }
    scorePages[page] = scorePages[page].clone();
    pages[page] = entries;
    sharedPages.clear(page);
  }

  /** Doubles the first page until it is full-sized, and adds whole pages after that. */
  private void grow() {
    int page = capacity >>> PAGE_BITS;
    if (page == pages.length) {
      scorePages = Arrays.copyOf(scorePages, 2 * page);
      pages = Arrays.copyOf(pages, 2 * page);
      Arrays.fill(scorePages, page, 2 * page, NO_SCORES);
      Arrays.fill(pages, page, 2 * page, NO_ENTRIES);
    }
    int length = page > 0 ? PAGE_SIZE : Math.max(4, 2 * capacity);
    if (scored) {
      scorePages[page] = Arrays.copyOf(scorePages[page], length);
    }
    pages[page] = Arrays.copyOf(pages[page], length);
    capacity = page * PAGE_SIZE + length;
  }
}

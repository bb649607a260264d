package io.redquake.workloads.check;

/**
 * The acknowledged operations on one key that lay wholly between two outages. Together with the
 * lasting ones of all earlier eras, which ended before any of these began, they happened in one
 * unbroken line of states and must pass the strict check.
 *
 * @param operations indices into the key's history
 * @param lasting how many of them, from the first, no allowed rollback can have undone
 */
@SuppressWarnings("ArrayRecordComponent")
record Era(int[] operations, int lasting) {}

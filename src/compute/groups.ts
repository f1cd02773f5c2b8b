import type { Groups } from "../runtime/arrays.js";

/** Where each of consecutive groups begins, followed by where the last one ends. */
export function startsOf(lengths: ArrayLike<number>): Int32Array {
  const start = new Int32Array(lengths.length + 1);
  for (let group = 0; group < lengths.length; group++) start[group + 1] = start[group] + lengths[group];
  return start;
}

/** Lists of indices, such as baskets, laid end to end. */
export function groupsOf(lists: readonly ArrayLike<number>[]): Groups {
  const start = startsOf(lists.map(({ length }) => length));
  const members = new Int32Array(start[lists.length]);
  lists.forEach((list, group) => members.set(list, start[group]));
  return { start, members };
}

/** The group of each position. */
export function ownersOf(start: Int32Array): Int32Array {
  const owners = new Int32Array(start[start.length - 1]);
  for (let group = 0; group + 1 < start.length; group++) {
    for (let position = start[group]; position < start[group + 1]; position++) owners[position] = group;
  }
  return owners;
}

/** The last position of each group. */
export function lastOf(start: Int32Array): Int32Array {
  return start.subarray(1).map((end) => end - 1);
}

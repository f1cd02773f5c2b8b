import { groupsOf, startsOf } from "../../compute/index.js";
import type { History } from "../../data/histories.js";
import type { Groups } from "../../runtime/arrays.js";

/** Histories laid end to end: history h is the baskets `start[h] … start[h + 1])`. */
export interface Sequences {
  baskets: Groups;
  start: Int32Array;
}

export function sequencesOf(histories: readonly History[]): Sequences {
  return {
    baskets: groupsOf(histories.flatMap((history) => history.map(({ items }) => items))),
    start: startsOf(histories.map(({ length }) => length)),
  };
}

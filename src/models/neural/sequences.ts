import { groupsOf, startsOf } from "../../compute/index.js";
import type { History } from "../../data/histories.js";
import type { Groups } from "../../runtime/arrays.js";

/** Histories laid end to end: history h is the baskets `start[h] … start[h + 1])`. */
export interface Sequences {
  baskets: Groups;
  start: Int32Array;
}

export function sequencesOf(histories: readonly History[]): Sequences {
  const baskets: Int32Array[] = [];
  for (const history of histories) for (const { items } of history) baskets.push(items);
  return { baskets: groupsOf(baskets), start: startsOf(histories.map(({ length }) => length)) };
}

import type { History } from "../../data/histories.js";
import { range } from "../../runtime/arrays.js";
import type { Random } from "../../runtime/random.js";
import type { NextBaskets } from "../neural/examples.js";
import type { CleaOptions } from "./options.js";

/** Histories, each with items of the basket that followed it. Every such item makes one example. */
export interface Batch {
  histories: History[];
  targets: Int32Array[];
}

/** Some or all of one target basket's items. */
interface Run {
  basket: number;
  items: Int32Array;
}

/**
 * The batches of one epoch. Target baskets come in random order and are cut only where a batch ends, so that the items
 * of a basket share its anchor.
 */
export function drawBatches(
  { count, target }: NextBaskets,
  { batchSize, epochExamples }: Pick<CleaOptions, "batchSize" | "epochExamples">,
  random: Random,
): Run[][] {
  const batches: Run[][] = [];
  let examples = 0;
  for (const basket of random.shuffle(range(count))) {
    for (let rest = random.shuffle(target(basket).slice()); rest.length > 0;) {
      if (examples === epochExamples) return batches;
      if (examples % batchSize === 0) batches.push([]);
      const items = rest.subarray(0, Math.min(batchSize - (examples % batchSize), epochExamples - examples));
      batches[batches.length - 1].push({ basket, items });
      examples += items.length;
      rest = rest.subarray(items.length);
    }
  }
  return batches;
}

export function batchOf({ history }: NextBaskets, runs: readonly Run[], maxBaskets: number): Batch {
  return { histories: runs.map(({ basket }) => history(basket, maxBaskets)), targets: runs.map(({ items }) => items) };
}

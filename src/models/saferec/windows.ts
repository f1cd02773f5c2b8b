import { groupsOf, startsOf } from "../../compute/index.js";
import type { History } from "../../data/histories.js";
import { groupBy, type Groups } from "../../runtime/arrays.js";

/** The newest baskets of a batch of customers, laid end to end. */
export interface Windows {
  /** Customer u has the baskets `start[u] … start[u + 1])`. */
  start: Int32Array;
  /** The items of each basket. */
  baskets: Groups;
  /** Each basket's place in its window. The newest is always in slot L − 1. */
  slots: Int32Array;
}

export function windowsOf(histories: readonly History[], maxBaskets: number): Windows {
  const start = startsOf(histories.map(({ length }) => Math.min(length, maxBaskets)));
  const slots = new Int32Array(start[histories.length]);
  const baskets: Int32Array[] = [];
  for (const history of histories) {
    for (let age = Math.min(history.length, maxBaskets); age > 0; age--) {
      slots[baskets.length] = maxBaskets - age;
      baskets.push(history[history.length - age].items);
    }
  }
  return { start, baskets: groupsOf(baskets), slots };
}

/** The pairs of a customer and an item in their window. */
export interface Pairs {
  /** The distinct items of each customer. */
  items: Groups;
  /** For each pair, the slots whose basket holds the item. */
  slots: Groups;
}

export function pairsOf({ start, baskets, slots }: Windows, itemCount: number): Pairs {
  const purchases = baskets.members.length;
  const [items, pairOfPurchase, slotOfPurchase] = [0, 1, 2].map(() => new Int32Array(purchases));
  const newestPair = new Int32Array(itemCount).fill(-1);
  const firstPair = new Int32Array(start.length);
  let pairs = 0;
  for (let customer = 0; customer + 1 < start.length; customer++) {
    for (let basket = start[customer]; basket < start[customer + 1]; basket++) {
      for (let purchase = baskets.start[basket]; purchase < baskets.start[basket + 1]; purchase++) {
        const item = baskets.members[purchase];
        if (newestPair[item] < firstPair[customer]) items[(newestPair[item] = pairs++)] = item;
        pairOfPurchase[purchase] = newestPair[item];
        slotOfPurchase[purchase] = slots[basket];
      }
    }
    firstPair[customer + 1] = pairs;
  }
  const byPair = groupBy(pairOfPurchase, pairs);
  for (let entry = 0; entry < purchases; entry++) byPair.members[entry] = slotOfPurchase[byPair.members[entry]];
  return { items: { start: firstPair, members: items.subarray(0, pairs) }, slots: byPair };
}

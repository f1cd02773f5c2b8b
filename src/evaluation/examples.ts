import { historyOf } from "../data/histories.js";
import { range } from "../runtime/arrays.js";
import { listAt, type Lists } from "./lists.js";
import { earlierPurchases, targetItems, type Targets } from "./targets.js";

const RECENT_BASKETS = 3;
const PERCENTILES = [90, 50, 10];

export interface ExampleItem {
  name: string;
  /** The customer had bought it before the target basket. */
  repeat: boolean;
  /** It is both predicted and bought. */
  hit: boolean;
}

/** One customer's case. It has no customer id and no date, so that a report can be passed on. */
export interface Example {
  /** Where this customer's score stands among everyone's. */
  percentile: number;
  score: number;
  historyLength: number;
  /** Newest first. */
  recent: ExampleItem[][];
  predicted: ExampleItem[];
  bought: ExampleItem[];
}

/** A good, a typical and a poor case, picked by rank in `scores` so that none is cherry-picked. */
export function examplesOf(
  targets: Targets,
  { lists, k, scores }: { lists: Lists; k: number; scores: Float64Array },
  nameOf: (item: number) => string,
): Example[] {
  const ranked = range(scores.length).sort((a, b) => scores[a] - scores[b] || a - b);
  const picks = PERCENTILES.map((percentile) => {
    const exact = ranked[Math.floor((percentile / 100) * ranked.length)];
    // Among equal scores, a customer with some history tells more.
    const telling = ranked.find((n) => scores[n] === scores[exact] && targets.positions[n] >= RECENT_BASKETS);
    return { percentile, n: telling ?? exact };
  });
  const distinct = picks.filter(({ n }, position) => picks.findLastIndex((pick) => pick.n === n) === position);
  return distinct.map(({ percentile, n }) => {
    const [list, target, earlier] = [
      listAt(lists, n).slice(0, k),
      targetItems(targets, n),
      earlierPurchases(targets, n),
    ];
    const described = (items: ArrayLike<number>): ExampleItem[] =>
      Array.from(items, (item) => ({
        name: nameOf(item),
        repeat: earlier.includes(item),
        hit: list.includes(item) && target.includes(item),
      }));
    const history = historyOf(targets.all, targets.customers[n], targets.positions[n]);
    return {
      percentile,
      score: scores[n],
      historyLength: history.length,
      recent: history
        .slice(-RECENT_BASKETS)
        .map(({ items }) => described(items))
        .reverse(),
      predicted: described(list),
      bought: described(target),
    };
  });
}

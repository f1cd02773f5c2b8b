import type { History } from "../../data/histories.js";
import { explainRepeat } from "../explain-repeat.js";
import type { Explanation } from "../explanation.js";
import type { Habits } from "./habits.js";
import type { Snapshot } from "./snapshot.js";

/** What scoring found out about a customer that reasons need. */
export interface Evidence {
  favourites: Habits["favourites"];
  /** The items that similar customers buy far more than the shop does. */
  fromSimilar: readonly number[];
}

/** A reason that credits other items or customers needs this many times the item's usual sales among them. */
export const TELLING_LIFT = 2;

/** "Often bought with" needs this share of the other item's baskets, and this many of them. */
const OFTEN = 0.08;
const FEWEST_BASKETS = 3;

/** An item sells well if it is among this many best sellers, and in the better half of the catalogue. */
const BEST_SELLERS = 200;

/** "Selling well lately" needs this many times the item's long-run share. */
const RISING = 1.2;

/** The most specific reason that the orders bear out. */
export function explainItem(
  snapshot: Snapshot,
  history: History,
  { favourites, fromSimilar }: Evidence,
  item: number,
): Explanation {
  if (history.some(({ items }) => items.includes(item))) return explainRepeat(history, item);
  const { together, facts, sellingNow, bestSellers, shop } = snapshot;
  let best = { item: -1, share: Math.max(OFTEN, TELLING_LIFT * facts.share[item]) };
  for (const { item: own } of favourites) {
    const share = together.shareOf(own, item);
    if (share > best.share && share * shop.sales[own] >= FEWEST_BASKETS) best = { item: own, share };
  }
  if (best.item >= 0) return { kind: "bought-together", item: best.item };
  if (fromSimilar.includes(item)) return { kind: "similar-customers" };
  const lastOfTheBest = bestSellers[Math.min(BEST_SELLERS, bestSellers.length >> 1)];
  if (sellingNow[item] < sellingNow[lastOfTheBest]) return { kind: "new" };
  return { kind: sellingNow[item] >= RISING * facts.share[item] ? "selling-now" : "best-seller" };
}

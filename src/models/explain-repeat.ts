import type { History } from "../data/histories.js";
import { median } from "../runtime/arrays.js";
import type { RepeatExplanation } from "./explanation.js";

/** A shopper can check a count over this many orders. An item not bought in them is counted over all orders. */
const RECENT_ORDERS = 8;

/** The facts of an item that `history` holds. */
export function explainRepeat(history: History, item: number): RepeatExplanation {
  const positions = history.flatMap(({ items }, position) => (items.includes(item) ? [position] : []));
  const ordersAgo = history.length - positions[positions.length - 1];
  const ofOrders = ordersAgo > RECENT_ORDERS ? history.length : Math.min(RECENT_ORDERS, history.length);
  const days = [...new Set(positions.flatMap((position) => history[position].day ?? []))];
  const gaps = days.slice(1).map((day, previous) => day - days[previous]);
  return {
    kind: "repeat",
    timesBought: positions.filter((position) => position >= history.length - ofOrders).length,
    ofOrders,
    ordersAgo,
    usualGapDays: gaps.length >= 2 ? Math.round(median(gaps)) : undefined,
    lastDay: days.at(-1),
  };
}

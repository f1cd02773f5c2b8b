import { usualGap } from "../data/days.js";
import type { History } from "../data/histories.js";
import type { RepeatExplanation } from "./explanation.js";

/** A shopper can check a count over this many orders. An item not bought in them is counted over all orders. */
const RECENT_ORDERS = 8;

/** The facts of an item that `history` holds. */
export function explainRepeat(history: History, item: number): RepeatExplanation {
  const positions: number[] = [];
  for (let position = 0; position < history.length; position++) {
    if (history[position].items.includes(item)) positions.push(position);
  }
  const ordersAgo = history.length - positions[positions.length - 1];
  const ofOrders = ordersAgo > RECENT_ORDERS ? history.length : Math.min(RECENT_ORDERS, history.length);
  const days = history[0].day === undefined ? [] : [...new Set(positions.map((position) => history[position].day!))];
  return {
    kind: "repeat",
    timesBought: positions.filter((position) => position >= history.length - ofOrders).length,
    ofOrders,
    ordersAgo,
    usualGapDays: days.length >= 3 ? usualGap(days) : undefined,
    lastDay: days.at(-1),
  };
}

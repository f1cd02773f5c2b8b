import { compareBaskets, parseMoment } from "../../data/records.js";
import { dayOf, type Order } from "./order.js";

/**
 * What an order does to a stored one with the same identity. `replace` also undoes a cancellation, `update` replaces
 * only an order that stands, and `add` changes nothing. A cancellation always counts.
 */
export type MergeRule = "replace" | "update" | "add";

/** One customer's orders, oldest first, after `incoming`. Merging the same orders again changes nothing. */
export function mergeOrders(known: readonly Order[], incoming: readonly Order[], rule: MergeRule): Order[] {
  const orders = byIdentity(known);
  for (const [identity, order] of byIdentity(incoming)) {
    const old = orders.get(identity);
    if (!old) orders.set(identity, order);
    else if (order.cancelled) orders.set(identity, { ...old, cancelled: true });
    else if (rule === "replace" || (rule === "update" && !old.cancelled)) {
      orders.set(identity, { ...order, date: settledDate(old, order) });
    }
  }
  return inTimeOrder(withoutClaimedItems([...orders.values()]));
}

/** An order is known by its id, else by its day, else by its place among those that have neither. */
function byIdentity(orders: readonly Order[]): Map<string, Order> {
  let place = 0;
  return new Map(orders.map((order) => [order.order ? `#${order.order}` : (dayOf(order) ?? `${place++}`), order]));
}

/** An order keeps its place: one from a history without dates gets none, and a bare day does not erase a time. */
function settledDate(old: Order, { date }: Order): string | undefined {
  const onlyCancellation = old.items.length === 0;
  if (onlyCancellation) return date;
  return old.date === undefined || date === undefined || date === dayOf(old) ? old.date : date;
}

/**
 * A basket without an id stands for a whole day, so that day's orders with ids are part of it. Taking their items out
 * of it counts nothing twice, and keeps what the day's other orders held.
 */
function withoutClaimedItems(orders: Order[]): Order[] {
  const wholeDay = (order: Order): boolean => !order.order && order.date !== undefined && !order.cancelled;
  if (!orders.some(wholeDay)) return orders;
  const claimed = new Set(
    orders.flatMap((order) => (order.order ? order.items.map(({ id }) => dayOf(order) + id) : [])),
  );
  return orders.flatMap((order) => {
    if (!wholeDay(order)) return order;
    const items = order.items.filter(({ id }) => !claimed.has(dayOf(order) + id));
    return items.length > 0 ? { ...order, items } : [];
  });
}

/** Orders without a date come first, as they were given. */
function inTimeOrder(orders: Order[]): Order[] {
  const dated = orders.flatMap((order) =>
    order.date === undefined ? [] : { order, time: { ...parseMoment(order.date, "date"), order: order.order } },
  );
  dated.sort((a, b) => compareBaskets(a.time, b.time));
  return [...orders.filter(({ date }) => date === undefined), ...dated.map(({ order }) => order)];
}

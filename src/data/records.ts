import { InputError } from "../runtime/errors.js";
import { assemble } from "./assemble.js";
import { Dictionary, gather } from "./column.js";
import { historyOf } from "./histories.js";
import { compareIds } from "./ids.js";
import { formatMoment, type Moment, parseMoment } from "./moment.js";
import type { Orders } from "./orders.js";
import { textAt } from "./text-column.js";

export { type BasketTime, compareBaskets } from "./assemble.js";
export { formatMoment, type Moment, parseMoment } from "./moment.js";

/** One order, as a program holds it. */
export interface OrderRecord {
  customer: string;
  /** Need only be unique within the customer. Records with the same id are one basket. */
  order?: string;
  /** ISO 8601, with optional time and zone; the day counts as written. Give it on every record or on none. */
  date?: string;
  /** Without dates: the order's place in the customer's history, where the ids do not count up with time. */
  position?: number;
  items: readonly (string | { id: string; quantity?: number; name?: string })[];
}

/**
 * Orders from memory. A customer's records without an order id make one basket a day; with no date either, each is a
 * basket, in the order given and before those with ids.
 * @example ordersFrom([{ customer: "ann", date: "2025-04-02", items: ["milk", { id: "eggs", quantity: 12 }] }])
 */
export function ordersFrom(records: Iterable<OrderRecord>): Orders {
  const [customers, orders, items, names] = [new Dictionary(), new Dictionary(), new Dictionary(), new Dictionary()];
  const heads: { customer: number; order: number; position: number; moment?: Moment }[] = [];
  const [headOfLine, itemCodes, nameCodes, quantities]: number[][] = [[], [], [], []];
  let hasQuantities = false;
  for (const record of records) {
    const index = heads.length;
    const what = `Order record ${index + 1}`;
    const customer = customers.codeOf(checkedId(record?.customer, `${what}: customer`));
    const order = record.order === undefined ? "" : checkedId(record.order, `${what}: order`);
    const moment = record.date === undefined ? undefined : parseMoment(record.date, `${what}: date`);
    if (index > 0 && !moment !== !heads[0].moment) {
      throw new InputError(`${what} has ${moment ? "a" : "no"} date, unlike the first. Date every record or none.`);
    }
    if (!Array.isArray(record.items) || record.items.length === 0) {
      throw new InputError(`${what}: items must be a list of at least one item.`);
    }
    const { position = order ? 0 : index - 2 ** 31 } = record;
    if (position !== (position | 0)) throw new InputError(`${what}: position must be a whole number below 2^31.`);
    heads.push({ customer, order: orders.codeOf(order), position, moment });
    for (const entry of record.items) {
      const { id, quantity, name = "" } = typeof entry === "object" && entry ? entry : { id: entry };
      if (quantity !== undefined && !(typeof quantity === "number" && isQuantity(quantity))) {
        throw new InputError(`${what}: a quantity must be a number above 0, not ${String(quantity)}.`);
      }
      if (typeof name !== "string") throw new InputError(`${what}: an item's name must be a string.`);
      headOfLine.push(index);
      itemCodes.push(items.codeOf(checkedId(id, `${what}: an item's id`)));
      nameCodes.push(names.codeOf(name));
      quantities.push(quantity ?? 1);
      hasQuantities ||= quantity !== undefined;
    }
  }

  const lineHeads = Int32Array.from(headOfLine);
  const perLine = (valueOf: (head: (typeof heads)[number]) => number): Int32Array =>
    gather(Int32Array.from(heads, valueOf), lineHeads);
  const dated = heads[0]?.moment !== undefined;
  const timed = heads.some(({ moment }) => moment?.seconds !== undefined);
  return assemble({
    customer: { values: customers.values, codes: perLine((head) => head.customer) },
    item: { values: items.values, codes: Int32Array.from(itemCodes) },
    name: { values: names.values, codes: Int32Array.from(nameCodes) },
    order: orders.values.some(Boolean) ? { values: orders.values, codes: perLine((head) => head.order) } : undefined,
    days: dated ? perLine((head) => head.moment!.day) : undefined,
    seconds: timed ? perLine((head) => head.moment!.seconds ?? 0) : undefined,
    positions: dated ? undefined : perLine((head) => head.position),
    quantities: hasQuantities ? Float32Array.from(quantities) : undefined,
  });
}

/** Whether the number is positive, and stays so and finite in single precision, also when lines are added up. */
export function isQuantity(quantity: number): boolean {
  return quantity >= 1e-9 && quantity <= 1e15;
}

function checkedId(id: unknown, what: string): string {
  if (typeof id === "string" && id.trim() !== "") return id;
  throw new InputError(`${what} must be a string that is not blank${typeof id === "number" ? ", not a number" : ""}.`);
}

/** One customer's orders, oldest first: the inverse of {@link ordersFrom}. */
export function orderRecords(orders: Orders, customer: number): OrderRecord[] {
  const first = orders.histories.customerStart[customer];
  const history = historyOf(orders.histories, customer);
  const ids = history.map((_, position) => (orders.orderIds ? textAt(orders.orderIds, first + position) : ""));
  const needsPositions = !orders.histories.days && ids.some((id, at) => at > 0 && compareIds(ids[at - 1], id) > 0);
  return history.map(({ items, quantities, day }, position) => ({
    customer: orders.customerIds[customer],
    ...(ids[position] && { order: ids[position] }),
    ...(day !== undefined && { date: formatMoment({ day, seconds: orders.seconds?.[first + position] }) }),
    ...(needsPositions && { position }),
    items: Array.from(items, (item, line) => ({
      id: orders.itemIds[item],
      ...(quantities && { quantity: quantities[line] }),
      ...(orders.itemNames[item] && { name: orders.itemNames[item] }),
    })),
  }));
}

import type { Orders } from "../../data/orders.js";
import type { Database, Table } from "./database.js";

/** Finds changed customers by order id, which is unique only within a customer. */
export class OrderHolders {
  private readonly pairs: Table<true>;

  constructor(database: Database) {
    this.pairs = database.table("order_holders");
  }

  add(order: string, customer: string): void {
    this.pairs.set(prefix(order) + customer, true);
  }

  delete(order: string, customer: string): void {
    this.pairs.delete(prefix(order) + customer);
  }

  firstTwo(order: string): string[] {
    const start = prefix(order);
    const [first, second] = this.pairs.keys(start);
    return [first, second].flatMap((pair) => (pair?.startsWith(start) ? pair.slice(start.length) : []));
  }
}

function prefix(order: string): string {
  return `${order.length}:${order}:`;
}

/** The training customers who have an order with this id, by index. */
export function* customersWithOrder({ orderIds, histories }: Orders, order: string): Generator<number> {
  if (!orderIds) return;
  const { bytes, start } = orderIds;
  const wanted = Buffer.from(order);
  const matches = (basket: number): boolean =>
    start[basket + 1] - start[basket] === wanted.length &&
    wanted.every((byte, position) => bytes[start[basket] + position] === byte);
  for (let basket = 0, customer = 0; basket < start.length - 1; basket++) {
    while (histories.customerStart[customer + 1] <= basket) customer++;
    if (matches(basket)) yield customer;
  }
}

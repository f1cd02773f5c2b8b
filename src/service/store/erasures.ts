import { createHmac, randomBytes } from "node:crypto";
import { DAY_MS } from "../../data/days.js";
import { customerKey } from "../../data/ids.js";
import type { Database, Table } from "./database.js";
import { dayOf, type Order } from "./order.js";

/** Who was erased and when, under keyed hashes. */
export class Erasures {
  private readonly table: Table<number>;
  private readonly times: Map<string, number>;
  private readonly secret: string;

  constructor(database: Database) {
    if (!database.settings.get("secret")) database.settings.set("secret", randomBytes(32).toString("hex"));
    this.secret = database.settings.get("secret")!;
    this.table = database.table("erasures");
    this.times = this.table.toMap();
  }

  /** When the customer was last erased, in milliseconds since 1970. */
  timeOf(customer: string): number | undefined {
    return this.times.size > 0 ? this.times.get(this.hash(customer)) : undefined;
  }

  /** The places in `customers` of those who have ever been erased. */
  among(customers: readonly string[]): Set<number> {
    const places = new Set<number>();
    customers.forEach((customer, place) => this.timeOf(customer) !== undefined && places.add(place));
    return places;
  }

  /** A date may lack its time or zone, so orders from around the erasure get a hash too. */
  add(customer: string, orders: readonly Order[]): void {
    const now = Date.now();
    const recent = orders.filter(({ date }) => date !== undefined && Date.parse(date) > now - 3 * DAY_MS);
    for (const hash of [this.hash(customer), ...recent.map((order) => this.hash(customer, order))]) {
      this.table.set(hash, now);
      this.times.set(hash, now);
    }
  }

  /**
   * Whether an order belongs to an erased history. `date` is as it was sent; without a zone it is on this machine's
   * clock. An order on the day of the erasure but with no time counts as later only if it arrives `live`.
   */
  covers(customer: string, order: Order, date: string | undefined, live: boolean): boolean {
    const erased = this.timeOf(customer);
    if (erased === undefined) return false;
    if (date === undefined || this.times.has(this.hash(customer, order))) return true;
    const bareDay = date.length === 10;
    const placed = Date.parse(bareDay ? `${date} 00:00` : date.replace(/t/i, " ").replace(",", "."));
    const precision = bareDay ? DAY_MS : date.includes(".") ? 1 : 1000;
    return !(placed + (live ? precision : 0) > erased);
  }

  private hash(customer: string, order?: Order): string {
    const subject = JSON.stringify([customerKey(customer), order?.order, order && dayOf(order)]);
    return createHmac("sha256", this.secret).update(subject).digest("base64");
  }
}

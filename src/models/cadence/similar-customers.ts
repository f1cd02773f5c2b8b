import { customerCount } from "../../data/histories.js";
import type { Shop } from "../model.js";
import type { Habits } from "./habits.js";
import { KeenestBuyers } from "./keenest-buyers.js";
import { Tally } from "./tally.js";

/** Each of these bounds the work per question, whatever the size of the shop. */
const NEIGHBOURS = 40;
const ITEMS_PER_CUSTOMER = 40;

/** What a purchase still counts for with each basket since. */
const DECAY = 0.8;

/**
 * What customers with similar orders buy. A customer is a vector of decayed counts over their latest items; similarity
 * is the cosine, with rare items weighing more.
 */
export class SimilarCustomers {
  /** The last question's votes: each item's mean decayed count among the neighbours, weighted by similarity. */
  readonly votes: Tally;
  /** The last question's highest similarity. */
  closest = 0;
  private readonly similarities: Tally;
  private readonly rarity: Float32Array;
  /** Each item's mean decayed count over all customers. */
  private readonly usual: Float32Array;
  /** Customer u's vector is entries `start[u] … start[u + 1])`. */
  private readonly start: Int32Array;
  private readonly items: Int32Array;
  private readonly counts: Float32Array;
  private readonly keenest: KeenestBuyers;

  constructor({ histories, sales }: Shop, reach: Float32Array) {
    const { itemCount, customerStart, basketStart } = histories;
    const customers = customerCount(histories);
    this.votes = new Tally(itemCount);
    this.similarities = new Tally(customers);
    this.rarity = reach.map((share) => Math.log(1 + 1 / share));
    this.start = new Int32Array(customers + 1);
    const capacity = Math.min(histories.items.length, customers * ITEMS_PER_CUSTOMER);
    const items = (this.items = new Int32Array(capacity));
    const counts = (this.counts = new Float32Array(capacity));
    this.usual = new Float32Array(itemCount);
    this.keenest = new KeenestBuyers(sales);
    const entryOf = new Int32Array(itemCount).fill(-1);
    let end = 0;
    for (let customer = 0; customer < customers; customer++) {
      const first = end;
      let weight = 1;
      for (let basket = customerStart[customer + 1] - 1; basket >= customerStart[customer] && weight > 0.01; basket--) {
        for (let purchase = basketStart[basket]; purchase < basketStart[basket + 1]; purchase++) {
          const item = histories.items[purchase];
          if (entryOf[item] < first) {
            if (end - first === ITEMS_PER_CUSTOMER) continue;
            items[(entryOf[item] = end++)] = item;
          }
          counts[entryOf[item]] += weight;
        }
        weight *= DECAY;
      }
      let squares = 0;
      for (let entry = first; entry < end; entry++) squares += counts[entry] * this.rarity[items[entry]] ** 2;
      for (let entry = first; entry < end; entry++) {
        this.keenest.offer(items[entry], customer, Math.sqrt(counts[entry] / squares) * this.rarity[items[entry]]);
        this.usual[items[entry]] += counts[entry] / customers;
      }
      this.start[customer + 1] = end;
    }
  }

  /** How many times more the last question's neighbours buy the item than customers at large do. */
  lift(item: number): number {
    return item < this.usual.length ? this.votes.values[item] / this.usual[item] : 0;
  }

  /** Fills `votes` for a customer with these `favourites`, leaving out their own stored vector. */
  ask(favourites: Habits["favourites"], self: number | undefined): void {
    const { similarities, votes, rarity, keenest, start, items, counts } = this;
    similarities.clear();
    votes.clear();
    let squares = 0;
    for (const { item, weight } of favourites) {
      if (item >= rarity.length) continue;
      const part = Math.sqrt(weight) * rarity[item];
      squares += part * part;
      const first = keenest.start[item];
      similarities.add(keenest.customers, keenest.parts, first, first + keenest.lengths[item], part);
    }
    const neighbours = similarities.leaders(NEIGHBOURS, (customer) => customer !== self);
    let [total, closest] = [0, 0];
    for (const customer of neighbours) {
      total += similarities.values[customer] ** 2;
      closest = Math.max(closest, similarities.values[customer]);
    }
    this.closest = closest && closest / Math.sqrt(squares);
    for (const customer of neighbours) {
      votes.add(items, counts, start[customer], start[customer + 1], similarities.values[customer] ** 2 / total);
    }
  }
}

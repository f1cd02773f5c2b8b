import { customerCount, type Histories } from "../../data/histories.js";
import { groupBy } from "../../runtime/arrays.js";
import type { Habits } from "./habits.js";
import { Tally } from "./tally.js";

/** Each of these bounds the work per question, whatever the size of the shop. */
const NEIGHBOURS = 40;
const ITEMS_PER_CUSTOMER = 40;
const BUYERS_PER_ITEM = 80;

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
  /** Item i's buyers are entries `buyerStart[i] … buyerStart[i + 1])`, with its part in their unit vectors. */
  private readonly buyerStart: Int32Array;
  private readonly buyers: Int32Array;
  private readonly parts: Float32Array;

  constructor(histories: Histories, reach: Float32Array) {
    const { itemCount, customerStart, basketStart } = histories;
    const customers = customerCount(histories);
    this.votes = new Tally(itemCount);
    this.similarities = new Tally(customers);
    this.rarity = reach.map((share) => Math.log(1 + 1 / share));
    this.start = new Int32Array(customers + 1);
    const capacity = Math.min(histories.items.length, customers * ITEMS_PER_CUSTOMER);
    const [items, owners] = [new Int32Array(capacity), new Int32Array(capacity)];
    const [counts, parts] = [new Float32Array(capacity), new Float32Array(capacity)];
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
            owners[end] = customer;
            items[(entryOf[item] = end++)] = item;
          }
          counts[entryOf[item]] += weight;
        }
        weight *= DECAY;
      }
      let squares = 0;
      for (let entry = first; entry < end; entry++) squares += counts[entry] * this.rarity[items[entry]] ** 2;
      for (let entry = first; entry < end; entry++)
        parts[entry] = Math.sqrt(counts[entry] / squares) * this.rarity[items[entry]];
      this.start[customer + 1] = end;
    }
    this.usual = new Float32Array(itemCount);
    for (let entry = 0; entry < end; entry++) this.usual[items[entry]] += counts[entry] / customers;
    [this.items, this.counts] = [items, counts];
    const { start, members } = groupBy(items.subarray(0, end), itemCount);
    for (let item = 0; item < itemCount; item++) {
      const entries = members.subarray(start[item], start[item + 1]);
      if (entries.length > BUYERS_PER_ITEM) entries.sort((a, b) => parts[b] - parts[a] || a - b);
    }
    this.buyerStart = start;
    this.buyers = members.map((entry) => owners[entry]);
    this.parts = new Float32Array(end).map((_, position) => parts[members[position]]);
  }

  /** How many times more the last question's neighbours buy the item than customers at large do. */
  lift(item: number): number {
    return item < this.usual.length ? this.votes.values[item] / this.usual[item] : 0;
  }

  /** Fills `votes` for a customer with these `favourites`, leaving out their own stored vector. */
  ask(favourites: Habits["favourites"], self: number | undefined): void {
    const { similarities, votes, rarity, buyerStart, buyers, parts, start, items, counts } = this;
    similarities.clear();
    votes.clear();
    let squares = 0;
    for (const { item, weight } of favourites) {
      if (item >= rarity.length) continue;
      const part = Math.sqrt(weight) * rarity[item];
      squares += part * part;
      const end = Math.min(buyerStart[item + 1], buyerStart[item] + BUYERS_PER_ITEM);
      similarities.add(buyers, parts, buyerStart[item], end, part);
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

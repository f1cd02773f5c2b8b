import { range } from "../runtime/arrays.js";
import type { Scores, SharedScores } from "./scores.js";

/** Items, best first, with their scores. */
export interface Ranking {
  items: number[];
  scores: number[];
}

/** Turns scores into lists. Ties go to the item with more training sales, then to the lower index. */
export class Ranker {
  constructor(private readonly sales: Int32Array) {}

  /** Sorts scores that all customers share. */
  share(values: Float32Array | Float64Array): SharedScores {
    return { values, order: range(values.length).sort((a, b) => values[b] - values[a] || this.breakTie(a, b)) };
  }

  /** The best `k` of the items that `allows` accepts. */
  top({ items, values, rest }: Scores, k: number, allows?: (item: number) => boolean): Ranking {
    let pool: Entry[] = [];
    let threshold = -Number.MAX_VALUE;
    const prune = (): void => {
      pool = pool.sort((a, b) => b.score - a.score || this.breakTie(a.item, b.item)).slice(0, k);
      if (pool.length === k && k > 0) threshold = pool[k - 1].score;
    };
    for (let position = 0; position < values.length; position++) {
      const score = values[position];
      if (score < threshold) continue;
      if (Number.isNaN(score)) throw new Error("The model gave a score that is not a number.");
      const item = items ? items[position] : position;
      if ((!allows || allows(item)) && pool.push({ item, score }) >= 2 * k + 8) prune();
    }
    prune();
    if (items && rest && rest.values[rest.order[0]] >= threshold) {
      const scored = new Set(items);
      for (let position = 0, added = 0; position < rest.order.length && added < k; position++) {
        const item = rest.order[position];
        if (rest.values[item] < threshold) break;
        if (scored.has(item) || (allows && !allows(item))) continue;
        pool.push({ item, score: rest.values[item] });
        added++;
      }
      prune();
    }
    return { items: pool.map(({ item }) => item), scores: pool.map(({ score }) => score) };
  }

  /** An item that came after training has no sales. */
  private breakTie(a: number, b: number): number {
    return (this.sales[b] ?? 0) - (this.sales[a] ?? 0) || a - b;
  }
}

interface Entry {
  item: number;
  score: number;
}

import type { History } from "../../data/histories.js";
import { largest } from "./largest.js";
import { SparseSum, type SparseVector } from "./sparse.js";

/** A history laid out for pattern mining. Positions count purchases, oldest first. */
export interface Sequence {
  items: number[];
  /** Per position: where the next basket starts. */
  basketEnd: number[];
  /** The distinct items, the most recently bought first. */
  distinct: number[];
  /** Per position, and for the end: how many of `distinct` are bought from there on. */
  distinctFrom: number[];
}

export function sequenceOf(history: History): Sequence {
  const items: number[] = [];
  const basketEnd: number[] = [];
  for (const basket of history) {
    const end = items.length + basket.items.length;
    for (const item of basket.items) {
      items.push(item);
      basketEnd.push(end);
    }
  }
  const seen = new Set<number>();
  const counts = items.toReversed().map((item) => seen.add(item).size);
  return { items, basketEnd, distinct: [...seen], distinctFrom: [...counts.reverse(), 0] };
}

/** What is left of a sequence after the earliest match of a prefix. */
export interface Suffix {
  sequence: Sequence;
  weight: number;
  from: number;
}

/** The start of a pattern, known only by what it leaves of the window and of the sequences that contain it. */
interface Prefix {
  windowFrom: number;
  suffixes: Suffix[];
}

export interface MiningLimits {
  minSupport: number;
  maxLength: number;
  maxPrefixes: number;
}

/**
 * PrefixSpan (Pei et al., 2001), level by level, growing only the prefixes that a window of baskets contains.
 * A pattern is single items from strictly successive baskets; its support is the weight of the sequences that hold it.
 */
export class PatternMiner {
  private readonly supports: SparseSum;
  private readonly totals: SparseSum;

  constructor(
    itemCount: number,
    private readonly limits: MiningLimits,
  ) {
    this.supports = new SparseSum(itemCount);
    this.totals = new SparseSum(itemCount);
  }

  /** Per item: the summed support of the frequent patterns that end in it and whose other items are in `window`. */
  continuations(window: Sequence, sequences: Suffix[]): SparseVector {
    const { minSupport, maxLength, maxPrefixes } = this.limits;
    const { sums, touched } = this.supports;
    const windowItems = window.distinct.toSorted((a, b) => a - b);
    const lastPositions = windowItems.map((item) => window.items.lastIndexOf(item));
    let prefixes: Prefix[] = [{ windowFrom: 0, suffixes: sequences }];
    for (let length = 1; length <= maxLength; length++) {
      const longer = { parents: [] as Prefix[], items: [] as number[], supports: [] as number[] };
      for (const prefix of prefixes) {
        this.countItems(prefix.suffixes);
        for (let slot = 0; length > 1 && slot < this.supports.count; slot++) {
          if (sums[touched[slot]] >= minSupport) this.totals.add(touched[slot], sums[touched[slot]]);
        }
        for (let slot = 0; length < maxLength && slot < windowItems.length; slot++) {
          const item = windowItems[slot];
          if (lastPositions[slot] < prefix.windowFrom || sums[item] < minSupport) continue;
          longer.parents.push(prefix);
          longer.items.push(item);
          longer.supports.push(sums[item]);
        }
        this.supports.clear();
      }
      const kept = largest(longer.supports, maxPrefixes, 0);
      prefixes = Array.from(kept, (slot) => extend(longer.parents[slot], longer.items[slot], window));
    }
    return this.totals.take();
  }

  private countItems(suffixes: Suffix[]): void {
    for (const { sequence, weight, from } of suffixes) {
      const count = sequence.distinctFrom[from];
      for (let slot = 0; slot < count; slot++) this.supports.add(sequence.distinct[slot], weight);
    }
  }
}

function extend(prefix: Prefix, item: number, window: Sequence): Prefix {
  const suffixes: Suffix[] = [];
  for (const { sequence, weight, from } of prefix.suffixes) {
    const rest = after(sequence, item, from);
    if (rest < sequence.items.length) suffixes.push({ sequence, weight, from: rest });
  }
  return { windowFrom: after(window, item, prefix.windowFrom), suffixes };
}

/** Where the basket after the next purchase of `item` starts; the sequence's end if there is none. */
function after({ items, basketEnd }: Sequence, item: number, from: number): number {
  const position = items.indexOf(item, from);
  return position < 0 ? items.length : basketEnd[position];
}

import { largest } from "./largest.js";
import { SparseSum, type SparseVector } from "./sparse.js";

/** Basket t is `items[basketStart[t] … basketStart[t + 1])`. */
export interface Sequence {
  items: Int32Array;
  basketStart: Int32Array;
  weight: number;
}

/** The start of a pattern, known by the positions at which the window and the sequences go on after its first match. */
interface Prefix {
  windowFrom: number;
  suffixes: number[];
}

/** Prefixes one item longer than their parents, before the best are chosen. */
interface Candidates {
  parents: Prefix[];
  items: number[];
  supports: number[];
}

/**
 * PrefixSpan (Pei et al., 2001), level by level, growing only the prefixes that a window of baskets contains.
 * A pattern is single items from strictly successive baskets; its support is the weight of the sequences that hold it.
 */
export class PatternMiner {
  private readonly supports: SparseSum;
  private readonly totals: SparseSum;
  private readonly lastPosition: Int32Array;

  // One query's sequences, end to end, with one entry per purchase.
  private size = 0;
  private readonly items: number[] = [];
  private readonly basketEnd: number[] = [];
  private readonly sequenceEnd: number[] = [];
  /** The sequence's weight at the last purchase of each item, else 0, so that a suffix counts an item once. */
  private readonly votes: number[] = [];
  private readonly weights: number[] = [];

  constructor(
    itemCount: number,
    private readonly limits: { minSupport: number; maxLength: number; maxPrefixes: number },
  ) {
    this.supports = new SparseSum(itemCount);
    this.totals = new SparseSum(itemCount);
    this.lastPosition = new Int32Array(itemCount);
  }

  /** Per item: the summed support of the frequent patterns that end in it and whose other items are in `window`. */
  continuations(window: Sequence, sequences: Sequence[]): SparseVector {
    const { maxLength, maxPrefixes } = this.limits;
    const { root, windowEnd } = this.layOut(window, sequences);
    // Per position: the window's distinct items from there on, ascending, so that ties among prefixes go by item order.
    const windowItems: Int32Array[] = [];
    let prefixes = [root];
    for (let length = 1; length <= maxLength; length++) {
      const longer: Candidates = { parents: [], items: [], supports: [] };
      for (const prefix of prefixes) {
        this.countItems(prefix);
        if (length > 1) this.creditFrequent();
        if (length < maxLength) {
          const from = prefix.windowFrom;
          windowItems[from] ??= Int32Array.from(new Set(this.items.slice(from, windowEnd))).sort();
          this.proposeFrequent(prefix, windowItems[from], longer);
        }
        this.supports.clear();
      }
      prefixes = this.extend(longer, largest(new Float64Array(longer.supports), maxPrefixes, 0));
    }
    return this.totals.take();
  }

  /** Leaves out the items that are too rare to be in any frequent pattern, which most are. */
  private layOut(window: Sequence, sequences: Sequence[]): { root: Prefix; windowEnd: number } {
    for (const { items, basketStart, weight } of sequences) {
      this.supports.addEach(items.subarray(basketStart[0], basketStart.at(-1)), weight);
    }
    this.size = 0;
    this.append(window);
    const windowEnd = this.size;
    const suffixes: number[] = [];
    for (const sequence of sequences.toSorted((a, b) => b.weight - a.weight)) {
      const start = this.size;
      this.append(sequence);
      if (this.size > start) suffixes.push(start);
    }
    this.supports.clear();
    return { root: { windowFrom: 0, suffixes }, windowEnd };
  }

  private append({ items, basketStart, weight }: Sequence): void {
    const start = this.size;
    for (let basket = 0; basket + 1 < basketStart.length; basket++) {
      const first = this.size;
      for (let purchase = basketStart[basket]; purchase < basketStart[basket + 1]; purchase++) {
        if (this.supports.sums[items[purchase]] < this.limits.minSupport) continue;
        this.lastPosition[items[purchase]] = this.size;
        this.items[this.size++] = items[purchase];
      }
      for (let position = first; position < this.size; position++) this.basketEnd[position] = this.size;
    }
    for (let position = start; position < this.size; position++) {
      this.sequenceEnd[position] = this.size;
      this.weights[position] = weight;
      this.votes[position] = this.lastPosition[this.items[position]] === position ? weight : 0;
    }
  }

  private countItems({ suffixes }: Prefix): void {
    for (const from of suffixes) {
      const end = this.sequenceEnd[from];
      for (let position = from; position < end; position++)
        this.supports.add(this.items[position], this.votes[position]);
    }
  }

  private creditFrequent(): void {
    const { sums, touched, count } = this.supports;
    for (let slot = 0; slot < count; slot++) {
      if (sums[touched[slot]] >= this.limits.minSupport) this.totals.add(touched[slot], sums[touched[slot]]);
    }
  }

  private proposeFrequent(parent: Prefix, items: Int32Array, candidates: Candidates): void {
    for (let slot = 0; slot < items.length; slot++) {
      const support = this.supports.sums[items[slot]];
      if (support < this.limits.minSupport) continue;
      candidates.parents.push(parent);
      candidates.items.push(items[slot]);
      candidates.supports.push(support);
    }
  }

  /** The chosen candidates as prefixes, but for those after which too few sequences go on to make a frequent pattern. */
  private extend({ parents, items, supports }: Candidates, chosen: Int32Array): Prefix[] {
    const prefixes: Prefix[] = [];
    for (const slot of chosen) {
      const suffixes: number[] = [];
      let goingOn = 0;
      // The support is a sum in this same order. Heavy sequences come first, and often account for all of it.
      for (let next = 0, found = 0; found < supports[slot]; next++) {
        const position = this.find(items[slot], parents[slot].suffixes[next]);
        if (position < 0) continue;
        found += this.weights[position];
        if (this.basketEnd[position] === this.sequenceEnd[position]) continue;
        goingOn += this.weights[position];
        suffixes.push(this.basketEnd[position]);
      }
      if (goingOn < this.limits.minSupport) continue;
      prefixes.push({ windowFrom: this.basketEnd[this.find(items[slot], parents[slot].windowFrom)], suffixes });
    }
    return prefixes;
  }

  /** The position of the next purchase of `item` within the same sequence, or −1. */
  private find(item: number, from: number): number {
    const end = this.sequenceEnd[from];
    for (let position = from; position < end; position++) if (this.items[position] === item) return position;
    return -1;
  }
}
